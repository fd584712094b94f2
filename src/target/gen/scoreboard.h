/* Writes the software scoreboard's annotations, as the assembler emits each instruction.
 *
 * An instruction in an in-order pipe is awaited by its distance. Distances are only counted along
 * straight code, so a branch first waits for all the pipes. A message is awaited by its token, and
 * tokens are followed across forward branches; a backward one waits for those that its loop set.
 * Flags and accumulators need a distance only before they are overwritten from another pipe. */
#pragma once

#include "target/gen/func.h"

typedef struct Scoreboard Scoreboard;

enum { MAX_SYNCS = 3 };

/* `is_entered_clean` is false for a function, whose call may still be in a pipe. */
Scoreboard *scoreboard_new(const GenFunc *f, bool is_entered_clean);

/* Annotates the instruction that follows `code`, whose last one may take over a wait. Returns how
 * many sync instructions must come first. */
unsigned scoreboard_annotate(Scoreboard *board, GenInst *inst, uint8_t *code,
                             GenInst syncs[MAX_SYNCS]);

/* Says where the instruction just annotated was put. */
void scoreboard_placed(Scoreboard *board, uint32_t offset);

/* Comes before a branch that may send the thread to the label is annotated. */
void scoreboard_will_jump(Scoreboard *board, uint32_t label);
void scoreboard_label(Scoreboard *board, uint32_t label);
