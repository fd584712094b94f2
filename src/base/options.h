/* OpenCL's compile and link options. */
#pragma once

#include "base/job.h"

typedef struct MacroOption {
    const char *text; /* NAME, NAME=BODY or NAME(PARAMETERS)=BODY */
    bool undefine;
} MacroOption;

typedef struct BuildOptions {
    VEC(MacroOption) macros;
    VEC(const char *) include_dirs;
    unsigned language; /* -cl-std: 100, 110, 120, 200 or 300; 0 when not given, which means 120 */
    bool no_warnings, warnings_are_errors;
    bool no_optimise;
    bool single_precision_constants;
    bool denormals_are_zero;
    bool correctly_rounded_divide_sqrt;
    bool uniform_groups;
    bool create_library, kernel_arg_info;
    /* An option that implies others sets them too. */
    bool mad_enable, no_signed_zeros, finite_math, unsafe_math, fast_relaxed_math;
} BuildOptions;

/* Takes the option that starts at words[0] and returns how many words it used, or 0 if it is not
 * a build option. A known option with a bad or missing value fails the job. */
unsigned options_take(Job *job, BuildOptions *options, const char *const *words, unsigned count);

/* Splits the text at spaces outside quotes and takes every word, or fails the job. NULL is
 * empty. */
void options_parse(Job *job, BuildOptions *options, const char *text);

/* The name of each option that takes no value, and NULL past the last. */
const char *options_switch_name(size_t index);

/* Appends the options, but for macros and include folders, in a form that options_parse reads. */
void options_print(const BuildOptions *options, Buffer *out);
