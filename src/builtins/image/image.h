/* What the files of the image functions share. A colour passes between them as the bits of its four
 * components. */
#pragma once

#include "builtins/library.h"

/* The handle of an image of any shape. */
typedef global void *Image;

/* The axes that a shape has besides x. */
enum { HAS_Y = 1, HAS_Z = 2, HAS_LAYERS = 4 };

enum { COLOR_FLOAT, COLOR_INT, COLOR_UINT };

/* A format is one word, so that one constant argument specialises the code for it. */
#define FORMAT(order, type) ((order) << 16 | (type))
#define FORMAT_ORDER(format) ((format) >> 16)
#define FORMAT_TYPE(format) ((format)&0xffff)
