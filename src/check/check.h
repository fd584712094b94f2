/* The checker: runs kernels as the front end gave them, and reports their faults on standard error.
 *
 * No optimiser sees the code, so none can hide a fault. An interpreter takes each instruction for a
 * whole work-group at once, and work-groups are spread over the pool. */
#pragma once

#include "base/launch.h"
#include "base/options.h"
#include "ir/ir.h"

/* Set to anything, this turns the driver's checks on; "same-value" also reports racing stores of
 * one value. */
#define CHECK_VARIABLE "CRULLER_CHECK"
#define CHECK_SAME_VALUE "same-value"
/* Names a file that grows by one byte with each report, in whichever process. */
#define CHECK_TALLY_VARIABLE "CRULLER_CHECK_TALLY"

typedef struct CheckProgram CheckProgram;

/* Takes a module of raw functions that passes opt_check_calls. `texts` has the source of each of
 * the job's files, or NULL to look for it on disk. The program lives in the module's job. */
CheckProgram *check_load(IrModule *module, const BuildOptions *options, const char *const *texts);
bool check_uses_printf(const CheckProgram *program, const char *kernel);

/* `kernel` gives the name and the size of a sub-group. A fault does not fail the launch. Needs no
 * job, and many threads may call it at once. */
Status check_launch(CheckProgram *program, const KernelInfo *kernel, Launch *launch);

/* Prints a report, unless this process has printed one with the same key. */
void check_report(const char *key, const char *text);
/* The same for a remark that does not count as a fault. */
void check_note(const char *text);
unsigned check_num_reports(void);
