/* The words of llc's listing, which the printer and the parser share. */
#pragma once

#include "isa/r600/inst.h"

static const char components[] = "XYZW01?_";
static const char inline_names[][4] = {"0.0", "1.0", "1", "-1", "0.5"};
static const char scale_names[][7] = {"", "* 2.0", "* 4.0", "/ 2.0"};
static const char predicate_names[][14] = {"", "Pred_sel_off", "Pred_sel_zero", "Pred_sel_one"};
static const char bank_swizzle_names[8][16] = {
    "", "VEC_021/SCL_122", "VEC_120/SCL_212", "VEC_102/SCL_221", "VEC_201", "VEC_210", "6", "7"};

static const struct {
    char name[11];
    uint16_t select;
} special_sources[] = {
    {"PS", SRC_PS}, {"OQAP", SRC_QUEUE_POP}, {"HW_WAVE_ID", SRC_WAVE_ID}, {"SE_ID", SRC_ENGINE_ID}};

static inline bool shows_target(const R600Cf *cf)
{
    return cf->op >= CF_TEX && cf->op <= CF_POP;
}
