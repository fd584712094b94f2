/* The image formats of OpenCL: their sizes, and the conversion rules of the OpenCL C
 * specification. Orders and types are the CL_ constants. */
#pragma once

#include "base/bits.h"

/* Red, green, blue and alpha, as read_imagef, read_imagei or read_imageui gives them. */
typedef union Color {
    float f[4];
    int32_t i[4];
    uint32_t u[4];
} Color;

typedef enum ColorKind { COLOR_FLOAT, COLOR_INT, COLOR_UINT } ColorKind;

enum { MAX_PIXEL_BYTES = 16 };

/* 0 if OpenCL has no such format. The other functions take only formats that it has. */
unsigned pixel_size(uint32_t order, uint32_t type);
/* Which member of Color the type uses. */
ColorKind pixel_color_kind(uint32_t type);

/* A missing colour channel reads as 0, and a missing alpha as 1. */
Color pixel_read(uint32_t order, uint32_t type, const void *pixel);
/* Saturates, and rounds to nearest even. */
void pixel_write(uint32_t order, uint32_t type, void *pixel, Color color);
/* What CLK_ADDRESS_CLAMP reads outside the image. */
Color pixel_border(uint32_t order, uint32_t type);
