/* What the reader and the writer of TeraScale binaries share. */
#pragma once

#include <elf.h>

#include "base/scanner.h"
#include "object/r600_elf.h"

#define CONFIG_SECTION ".AMDGPU.config"
#define NOTE_SECTION ".note.cruller"
#define NOTE_OWNER "Cruller"
enum { NOTE_VERSION = 1, RELOCATION_ABS32 = 6 };

/* The config section has (register, value) pairs: the same few for each kernel, in address order.
 */
enum {
    REGISTER_COMPUTE_RESOURCES = 0x288d4,
    REGISTER_PIXEL_RESOURCES = 0x28844,
    REGISTER_OLD_PIXEL_RESOURCES = 0x28850,
    REGISTER_OLD_VERTEX_RESOURCES = 0x28868,
    REGISTER_SHADER_CONTROL = 0x2880c,
    REGISTER_LDS_ALLOC = 0x288e8,
    KILL_ENABLE = 1 << 6,
};

#define MALFORMED(job, ...) diag_fatal(job, 0, "the TeraScale binary is malformed: " __VA_ARGS__)

/* The reader has the text and the kernels' symbols already. */
void r600_note_read(Job *job, R600Object *object, const uint8_t *bytes, size_t size);
void r600_note_write(Buffer *out, R600Object *object);

/* A kernel's part of the note as directives. The second reads them if they are next. */
void r600_note_list(Buffer *out, R600Kernel *kernel);
void r600_note_scan(Scanner *s, R600Kernel *kernel);
