/* The file format of objects and libraries. It holds preprocessed source or SPIR-V and never IR, so
 * that stored files keep opening while the IR changes. */
#pragma once

#include "compiler/compiler.h"

typedef struct ContainerPart {
    SourceText program;
    const char *options;
    VEC(SourceText) originals; /* for the checker's reports: the files that are not on disk */
} ContainerPart;

typedef struct Container {
    InputKind kind;
    const char *device;
    VEC(ContainerPart) parts;
} Container;

/* Returns false if the bytes do not start as a container does. */
bool container_kind(Bytes file, InputKind *kind);
/* The parts' programs point into the file. A malformed one fails the job. */
Container container_read(Job *job, Bytes file);
Bytes container_write(Job *job, const Container *container);
