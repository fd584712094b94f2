/* A profile's counts for each instruction. While the launch runs, executions and lanes are counted
 * only where a run of instructions starts. */
#pragma once

#include "sim/gen/send.h"

/* The thread is about to run from t->run_start to the next branch. */
void tally_run(const Thread *t);
void tally_message(const Request *request);

/* Adds a worker's counts to the launch's, which have an entry for each of the code's. */
void tally_collect(const Code *code, const SimTally *worker, SimTally *launch);
