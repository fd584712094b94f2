/* Source files, and what a SourceLoc stands for. */
#pragma once

#include "clc/context.h"

/* The lexer may read this far past the 0 that ends a text. */
enum { TEXT_PADDING = 16 };

typedef struct SourceFile {
    const char *path;
    const char *text; /* without a byte order mark */
    uint32_t length;
    uint32_t index;                   /* in Job.files */
    uint32_t *line_starts, num_lines; /* found when first needed */
    uint64_t device, inode;           /* zeroes unless it came from a disk */
    const Ident *guard;               /* including it does nothing while this is a macro */
    bool is_once;
} SourceFile;

/* What `#line` says of the text from `offset` on. */
typedef struct LineMark {
    uint32_t offset, file_index;
    uint32_t shift; /* added to line numbers, wrapping round */
} LineMark;

typedef struct Inclusion {
    SourceFile *file;
    SourceLoc start, directive;
    uint32_t next_dir; /* where #include_next goes on searching */
    VEC(LineMark) marks;
} Inclusion;

struct Macro {
    Ident *name;
    Token *body;
    const char *pending; /* a predefined macro's definition, until it is first needed */
    SourceLoc loc;
    uint32_t length;
    uint16_t num_params;
    bool is_function, is_variadic;
    bool has_operators; /* #, ## or __VA_OPT__ */
    bool is_expanding;
};

/* Token i of the macro's body is at start + i. */
typedef struct Expansion {
    SourceLoc start, call;
    const Macro *macro;
} Expansion;

struct Sources {
    VEC(SourceFile *) files;
    VEC(Inclusion *) inclusions;
    Expansion *expansions; /* from job_realloc */
    uint32_t num_expansions, max_expansions;
    SourceLoc next_loc, next_macro_loc;
    /* The last line that source_line_at found. */
    SourceLoc line_start, line_end;
    SourceLine line;
    const Inclusion *last_reported;
};

/* A place in a file as messages name it. */
typedef struct Position {
    const Inclusion *inclusion;
    uint32_t file_index, line, column;
    uint32_t line_start, line_end; /* offsets in the file */
} Position;

void sources_init(Clc *c);
SourceFile *source_from_text(Clc *c, const char *name, const char *text, size_t length);
/* Looks for an included file; `from` is NULL for <name>. Searches the -I folders from *dir on, and
 * sets it past the one that has the file. NULL if none has. */
SourceFile *source_find(Clc *c, const char *name, const SourceFile *from, uint32_t *dir);
Inclusion *source_include(Clc *c, SourceFile *file, SourceLoc directive);
/* Says that the line at `loc`, which is in `inclusion`, has this number. `name` may be NULL. */
void source_mark_line(Clc *c, Inclusion *inclusion, SourceLoc loc, uint32_t line, const char *name);

/* Returns where the expansion's first token is. */
SourceLoc source_expand(Clc *c, const Macro *macro, SourceLoc call);
const Expansion *source_expansion_at(const Clc *c, SourceLoc loc);
/* These take a place in a macro to the outermost call. loc is not 0. */
Position source_position(Clc *c, SourceLoc loc);
SourceLine source_find_line(Clc *c, SourceLoc loc);

static inline SourceLine source_line_at(Clc *c, SourceLoc loc)
{
    const Sources *sources = c->sources;
    bool is_known = loc >= sources->line_start && loc < sources->line_end;
    return is_known ? sources->line : source_find_line(c, loc);
}
