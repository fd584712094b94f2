/* The OpenCL C front end. Errors go to the job's log, and fail the job once all are reported. */
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

typedef struct SourceText {
    const char *name; /* for messages, and for finding the files that it includes */
    const char *text; /* any bytes; need not end with 0 */
    size_t length;
} SourceText;

typedef struct ClcInput {
    SourceText source;
    const SourceText *headers; /* found by name before any file, as clCompileProgram asks */
    uint32_t num_headers;
    const BuildOptions *options;
    const TargetDesc *target;
    const IrLibrary *library; /* may be NULL */
    bool keep_exported;       /* lower exported functions too, not just what kernels reach */
    bool is_library;    /* this is part of the builtin library, and may use its private names */
    bool marks_members; /* say which bytes of an assigned struct are not padding */
    bool skips_bodies;  /* take each function's definition as a declaration */
} ClcInput;

/* Checks all of the program, and lowers what is reached to raw functions. */
IrModule *clc_compile(Job *job, const ClcInput *input);

/* Appends the preprocessed text, with line markers and pragmas, so that it compiles to the same
 * code. */
void clc_preprocess(Job *job, const ClcInput *input, Buffer *out);
