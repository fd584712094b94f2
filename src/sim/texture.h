/* Reading, sampling and writing images, by the section "Image Addressing and Filtering" of the
 * OpenCL specification. An array's layer is the coordinate after the image's own. */
#pragma once

#include "base/launch.h"
#include "base/pixel.h"

/* An image, by coordinate. */
typedef struct Texture {
    char *data;
    uint32_t order, type;
    uint32_t dimensions;
    bool is_array;
    uint32_t extent[3]; /* layers included */
    size_t pitches[3];
    Color border;
} Texture;

/* The image has a format that pixel_size knows. */
Texture texture_of(const ImageView *image);

/* NULL outside the image. */
void *texture_pixel(const Texture *texture, const int32_t coordinates[3]);

/* The border colour outside the image. */
Color texture_fetch(const Texture *texture, const int32_t coordinates[3]);

/* The sampler is made of SAMPLER_ bits. With no addressing mode it reads the border, as Intel's
 * driver has it. Integer formats are not filtered. */
Color texture_sample(const Texture *texture, uint32_t sampler, const float coordinates[3]);
