/* Reading, sampling and writing images, by the section "Image Addressing and Filtering" of the
 * OpenCL specification. An array's layer is the coordinate after the image's own. */
#pragma once

#include "base/launch.h"
#include "base/pixel.h"

/* NULL outside the image. */
void *texture_pixel(const ImageView *image, const int32_t coordinates[3]);

/* The border colour outside the image. */
Color texture_fetch(const ImageView *image, const int32_t coordinates[3]);

/* The sampler is made of SAMPLER_ bits. With no addressing mode it reads the border, as Intel's
 * driver has it. Integer formats are not filtered. */
Color texture_sample(const ImageView *image, uint32_t sampler, const float coordinates[3]);

/* The size along each coordinate, layers included. */
void texture_extent(const ImageView *image, uint32_t extent[3]);
