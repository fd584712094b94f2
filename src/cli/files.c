/* Whole files in and out. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"

enum { MAX_PROGRAM_MIB = 256, MAX_DATA_MIB = 2047, FIRST_READ_BYTES = 64 << 10 };

/* Returns an errno value. */
static int read_all(Job *job, int fd, size_t limit, Bytes *contents)
{
    struct stat status;
    bool is_sized = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    size_t room = is_sized ? (size_t)status.st_size + 1 : FIRST_READ_BYTES, size = 0;
    if (room > limit + 1)
        return EFBIG;
    char *data = job_realloc(job, NULL, room);
    for (ssize_t got; (got = read(fd, data + size, room - size));) {
        if (got < 0 && errno != EINTR)
            return errno;
        size += (size_t)MAX(got, 0);
        if (size > limit)
            return EFBIG;
        if (size == room)
            data = job_realloc(job, data, room = MIN(room * 2, limit + 1));
    }
    *contents = (Bytes){data, size};
    return 0;
}

static Bytes read_at_most(Job *job, const char *path, unsigned limit_mib)
{
    Bytes contents = {0};
    int fd = is_standard_stream(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int error = fd < 0 ? errno : read_all(job, fd, (size_t)limit_mib << 20, &contents);
    if (fd > STDIN_FILENO)
        close(fd);
    if (error == EFBIG)
        diag_fatal(job, 0, "'%s' is larger than the limit of %u MiB", path, limit_mib);
    if (error)
        diag_fatal(job, 0, "cannot read '%s': %s", path, strerror(error));
    return contents;
}

Bytes read_file(Job *job, const char *path)
{
    return read_at_most(job, path, MAX_DATA_MIB);
}

SourceText read_program(Job *job, const char *path)
{
    enum { HEADER_BYTES = 16 };
    Bytes contents = read_at_most(job, path, MAX_PROGRAM_MIB);
    const char *text = contents.data;
    if (compiler_classify(contents) == INPUT_SOURCE && contents.size > HEADER_BYTES &&
        text[0] != '/' && memchr(text, 0, HEADER_BYTES))
        diag_fatal(job, 0, "'%s' is UTF-16, or data that is not a program; source must be UTF-8",
                   path);
    return (SourceText){is_standard_stream(path) ? "<stdin>" : path, contents.data, contents.size};
}

/* Takes the result of open, and returns an errno value. */
static int write_and_close(int fd, Bytes contents)
{
    if (fd < 0)
        return errno;
    int error = 0;
    for (size_t done = 0; done < contents.size && !error;) {
        ssize_t written = write(fd, (const char *)contents.data + done, contents.size - done);
        error = written < 0 && errno != EINTR ? errno : 0;
        done += (size_t)MAX(written, 0);
    }
    return close(fd) != 0 && !error ? errno : error;
}

static int replace_file(Arena *arena, const char *path, mode_t mode, Bytes contents)
{
    const char *temporary = arena_printf(arena, "%.*s.cruller-%d.tmp", (int)(basename(path) - path),
                                         path, (int)gettid());
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int error = write_and_close(fd, contents);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error && fd >= 0)
        unlink(temporary);
    return error;
}

void write_file(Job *job, const char *path, Bytes contents)
{
    if (is_standard_stream(path)) {
        fwrite(contents.data, 1, contents.size, stdout); /* main checks the stream */
        return;
    }
    struct stat status;
    char resolved[PATH_MAX];
    const char *file = path;
    bool exists = lstat(path, &status) == 0;
    bool is_descriptor = starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/");
    if (exists && S_ISLNK(status.st_mode) && !is_descriptor && realpath(path, resolved))
        exists = lstat(file = resolved, &status) == 0;
    /* A device, a pipe or a link to nothing yet is written through. */
    int error =
        exists && !S_ISREG(status.st_mode)
            ? write_and_close(open(file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666), contents)
            : replace_file(&job->arena, file, exists ? status.st_mode & 0777 : 0666, contents);
    if (error)
        diag_fatal(job, 0, "cannot write '%s': %s", path, strerror(error));
}

void require_writable(Job *job, const char *path)
{
    const char *folder = arena_printf(&job->arena, "%.*s.", (int)(basename(path) - path), path);
    bool is_new = !is_standard_stream(path) && access(path, F_OK) != 0;
    int error = is_folder(path) ? EISDIR : is_new && access(folder, W_OK) != 0 ? errno : 0;
    if (error)
        diag_fatal(job, 0, "cannot write '%s': %s", path, strerror(error));
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && S_ISREG(first.st_mode) && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void make_folders(Job *job, const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char *folder = arena_strndup(&job->arena, path, (size_t)(end - path));
        int error = mkdir(folder, 0777) == 0 ? 0 : errno;
        if (error && !is_folder(folder))
            diag_fatal(job, 0, "cannot make the folder '%s': %s", folder, strerror(error));
    }
}

const char *path_stem(Arena *arena, const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot != name ? arena_strndup(arena, name, (size_t)(dot - name)) : name;
}

const char *cli_output_path(Cli *cli, unsigned flag, const char *extension)
{
    const char *path = cli_flag(cli, flag), *first = cli->operands.data[0];
    if (!path && !is_standard_stream(first))
        path = arena_printf(cli->arena, "%s%s", path_stem(cli->arena, first), extension);
    if (!path || is_standard_stream(path))
        return "-";
    VEC_EACH (operand, cli->operands)
        if (is_same_file(path, *operand))
            usage_error(cli, "the output '%s' would replace an input", path);
    return path;
}
