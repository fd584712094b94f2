/* What the compiler needs from a family of devices. */
#pragma once

#include "base/scanner.h"
#include "compiler/compiler.h"

typedef VEC(KernelStats) KernelStatsList;

struct Backend {
    /* Fills in the family's devices, as many as there is room for, and returns how many. */
    size_t (*describe)(Target *targets, size_t room);
    /* The Target.model of a name, an alias or a PCI id; or NULL. */
    const void *(*find_model)(const char *name);

    /* Takes a module after opt_module. NULL if a binary is a container, compiled on loading. */
    void (*compile)(IrModule *module, const IrEnv *env, const Target *target, Buffer *binary);

    /* Takes the lines of a listing after its //.device. NULL if there is no assembler. */
    void (*assemble)(Scanner *listing, const Target *target, Buffer *binary);

    /* The rest take only binaries that it recognises, and fail the job if one is malformed. */
    bool (*recognises)(Bytes binary);
    const void *(*binary_model)(Job *job, Bytes binary);
    void (*disassemble)(Job *job, Bytes binary, const char *kernel, Buffer *out);
    KernelStatsList (*stats)(Job *job, Bytes binary);
    KernelCode *(*list)(Job *job, Bytes binary);

    /* Fills in all of the executable but its target. */
    void (*load)(Job *job, Bytes binary, Executable *executable);
    void (*unload)(Executable *executable); /* may be NULL */
    Status (*launch)(Executable *executable, uint32_t kernel, Launch *launch);
};

extern const Backend check_backend, cpu_backend, gen_backend, r600_backend;

/* The text of each of the job's files, or NULL where it is not known. */
typedef VEC(const char *) FileTexts;

/* Compiles and links the parts of a container, and gives their merged options. `texts` may be
 * NULL. */
IrModule *link_container(Job *job, const Target *target, Bytes binary, const BuildOptions **options,
                         FileTexts *texts);
/* Optimises a module and compiles it. */
Bytes generate_code(IrModule *module, const Target *target, const BuildOptions *options);
/* Links and optimises. */
IrModule *optimise_container(Job *job, const Target *target, Bytes binary,
                             const BuildOptions **options);

/* NULL if no family knows the format. */
const Backend *backend_of_binary(Bytes binary);
/* NULL if no device of the list has that model. */
const Target *target_of_model(const void *model);
/* Fails the job unless the binary, object or library was made for the target. */
void require_binary_target(Job *job, Bytes binary, const Target *target);

bool is_archive(Bytes input);
/* An executable for the target: the input itself, or its member if it is an archive. */
Bytes binary_for_target(Job *job, Bytes input, const Target *target);
