/* cruller disasm: lists the machine code of program binaries, ours or another compiler's. */
#include "cli/cli.h"

enum { FLAG_OUTPUT, FLAG_KERNEL };

static const Flag flags[] = {
    [FLAG_OUTPUT] = {"-o", "--output", "FILE", "write there instead of to standard output"},
    [FLAG_KERNEL] = {"-k", "--kernel", "NAME", "list only this kernel"},
};

static void disassemble(Cli *cli)
{
    if (!cli->operands.len)
        usage_error(cli, "no input file");
    Buffer listing = {.arena = cli->arena};
    VEC_EACH (path, cli->operands) {
        Bytes binary = source_bytes(read_program(cli->job, *path));
        if (compiler_classify(binary) != INPUT_EXECUTABLE)
            diag_fatal(
                cli->job, 0,
                "'%s' holds no machine code; to compile and list it, use 'cruller compile -S'",
                *path);
        compiler_disassemble(cli->job, binary, cli_flag(cli, FLAG_KERNEL), &listing);
    }
    const char *path = cli_flag(cli, FLAG_OUTPUT) ? cli_output_path(cli, FLAG_OUTPUT, "") : "-";
    write_file(cli->job, path, buffer_bytes(&listing));
}

const Command disasm_command = {
    .name = "disasm",
    .summary = "List the machine code of a binary",
    .usage = "BINARY... [-k NAME] [-o FILE]",
    .notes = "The binary says which device it is for. Intel code is in iga64's syntax.\n",
    .flags = flags,
    .num_flags = COUNT_OF(flags),
    .run = disassemble,
};
