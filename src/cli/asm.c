/* cruller asm: makes a program binary of a listing that may have been edited. */
#include "cli/cli.h"

enum { FLAG_OUTPUT };

static const Flag flags[] = {
    [FLAG_OUTPUT] = {"-o", "--output", "FILE", "write there instead of to NAME.bin"},
};

static void assemble(Cli *cli)
{
    if (!cli->operands.len)
        usage_error(cli, "no input file");
    if (cli->operands.len > 1)
        usage_error(cli, "unexpected argument '%s'", cli->operands.data[1]);
    const char *output = cli_output_path(cli, FLAG_OUTPUT, ".bin");
    SourceText listing = read_program(cli->job, cli->operands.data[0]);
    write_file(cli->job, output, compiler_assemble(cli->job, listing));
}

const Command asm_command = {
    .name = "asm",
    .summary = "Make a binary of an edited listing",
    .usage = "LISTING [-o FILE]",
    .notes = "The listing is one from 'cruller disasm' or 'cruller compile -S', for a GPU.\n\n"
             "Example:\n"
             "  cruller compile saxpy.cl -d skl -S -o saxpy.s\n"
             "  cruller asm saxpy.s\n"
             "  cruller run saxpy.bin --global 8 a=2 x=iota y=ones --print y\n",
    .flags = flags,
    .num_flags = COUNT_OF(flags),
    .run = assemble,
};
