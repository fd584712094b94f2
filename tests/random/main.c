/* Runs random kernels on devices, and shrinks those that go wrong; see docs/testing.md. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/compiler.h"
#include "random/program.h"

enum { MAX_WORDS = 32 };

static const char usage[] =
    "usage: random_kernels [-d DEVICES] [-m MODES] [-f FIRST] [-n COUNT] [-s] [-p] [-x SWITCHES]\n"
    "  -d  a comma list; each kernel runs on all of them\n"
    "  -m  a comma list, taken in turn: plain, O0, check, huge, or switches joined by +\n"
    "  -s  shrink and print each kernel that goes wrong\n"
    "  -p  print each kernel\n"
    "  -x  more switches for the last run of a shrunk kernel, such as dump=all\n";

static const char *const outcome_names[] = {"agrees",           "unsupported",    "wrong answer",
                                            "refused",          "internal error", "failed launch",
                                            "crash or time-out"};

typedef struct Shrinker {
    Program *p;
    Setting setting;
    Outcome outcome;
    Node *kept_nodes; /* of the smallest program so far */
    Range kept_range;
    bool has_shrunk;
} Shrinker;

static void keep(Shrinker *s)
{
    memcpy(s->kept_nodes, s->p->nodes, s->p->num_nodes * sizeof(Node));
    s->kept_range = s->p->range;
}

/* Keeps a change if the program still goes wrong in the same way, and undoes it otherwise. */
static bool try_change(Shrinker *s)
{
    const uint8_t *expected = evaluate_program(s->p);
    if (expected && run_program(s->p, expected, s->setting, false) == s->outcome) {
        keep(s);
        return s->has_shrunk = true;
    }
    memcpy(s->p->nodes, s->kept_nodes, s->p->num_nodes * sizeof(Node));
    s->p->range = s->kept_range;
    return false;
}

static bool try_descendants(Shrinker *s, Node *node, const Node *parent, unsigned depth)
{
    for (unsigned i = 0; i < parent->num_kids; i++) {
        const Node *kid = parent->kids[i];
        bool is_step = parent->kind == N_LOOP && i == 1;
        if (kid->type == node->type && !is_step) {
            *node = *kid;
            if (try_change(s))
                return true;
        } else if (depth && node->type && try_descendants(s, node, kid, depth - 1)) {
            return true;
        }
    }
    return false;
}

static bool is_place_operand(const Node *node, unsigned i)
{
    if (node->kind == N_ATOMIC)
        return i == 2;
    return i == 0 && (node->kind == N_INDEX || node->kind == N_FIELD || node->kind == N_ADDRESS ||
                      node->kind == N_ASSIGN || node->kind == N_CALL);
}

/* `seen` marks nodes, and is how a variable or a function is shrunk once, where it is used. */
static void shrink_node(Shrinker *s, Node *node, bool is_place, bool *seen)
{
    Program *p = s->p;
    if (seen[node - p->nodes])
        return;
    seen[node - p->nodes] = true;
    if (!is_place && erase_node(node) && try_change(s))
        return;
    while (!is_place && node->kind != N_BLOCK && try_descendants(s, node, node, 2))
        continue;
    for (unsigned i = node->num_kids; i--;)
        shrink_node(s, node->kids[i],
                    is_place_operand(node, i) || (is_place && node->kind == N_SWIZZLE), seen);
    if (node->kind == N_CALL)
        shrink_node(s, p->funcs[node->value].body, false, seen);
    if (node->kind == N_VAR && p->vars[node->value].init)
        shrink_node(s, p->vars[node->value].init, false, seen);
}

static void shrink_range(Shrinker *s, unsigned d)
{
    Range *range = &s->p->range;
    if (range->offset[d]) {
        range->offset[d] = 0;
        try_change(s);
    }
    while (range->global[d] > 1) {
        if (range->global[d] <= range->local[d])
            range->local[d] = range->global[d] / 2;
        range->global[d] = range->local[d];
        if (!try_change(s))
            break;
    }
}

static void shrink(Program *p, Setting setting, Outcome outcome)
{
    Shrinker s = {p, setting, outcome, calloc(p->num_nodes, sizeof(Node))};
    keep(&s);
    do {
        s.has_shrunk = false;
        for (unsigned d = 0; d < 3; d++)
            shrink_range(&s, d);
        bool *seen = calloc(p->num_nodes, sizeof(bool));
        shrink_node(&s, p->funcs[0].body, false, seen);
        free(seen);
    } while (s.has_shrunk);
    free(s.kept_nodes);
}

static void show(const Program *p)
{
    const Range *r = &p->range;
    printf("// global %zux%zux%zu, local %zux%zux%zu, offset %zu,%zu,%zu\n", r->global[0],
           r->global[1], r->global[2], r->local[0], r->local[1], r->local[2], r->offset[0],
           r->offset[1], r->offset[2]);
    print_program(stdout, p);
}

typedef struct Words {
    const char *at[MAX_WORDS];
    unsigned count;
} Words;

static Words split(char *list)
{
    Words words = {0};
    while (list && words.count < MAX_WORDS)
        words.at[words.count++] = strsep(&list, ",");
    return words;
}

typedef struct Request {
    Words devices, modes;
    uint64_t first, count;
    bool shrinks, prints;
    const char *last_switches;
} Request;

static Outcome check(const Request *r, Program *p, uint64_t number, Setting setting,
                     const uint8_t *expected)
{
    Outcome outcome = run_program(p, expected, setting, false);
    if (outcome <= UNSUPPORTED)
        return outcome;
    printf("FAILED, %s: -d %s -m %s -f %" PRIu64 " -n 1\n", outcome_names[outcome], setting.device,
           setting.switches, number);
    char switches[256];
    snprintf(switches, sizeof switches, "%s,%s", setting.switches, r->last_switches);
    if (r->shrinks) {
        shrink(p, setting, outcome);
        show(p);
    }
    run_program(p, evaluate_program(p), (Setting){setting.device, switches}, true);
    generate_program(p, number);
    evaluate_program(p);
    return outcome;
}

static bool parse(int argc, char **argv, Request *r)
{
    for (int option; (option = getopt(argc, argv, "d:m:f:n:x:sp")) != -1;) {
        switch (option) {
        case 'd': r->devices = split(optarg); break;
        case 'm': r->modes = split(optarg); break;
        case 'f': r->first = strtoull(optarg, NULL, 0); break;
        case 'n': r->count = strtoull(optarg, NULL, 0); break;
        case 'x': r->last_switches = optarg; break;
        case 's': r->shrinks = true; break;
        case 'p': r->prints = true; break;
        default: return false;
        }
    }
    for (unsigned i = 0; i < r->devices.count; i++)
        if (!target_find(r->devices.at[i]))
            return false;
    return optind == argc;
}

int main(int argc, char **argv)
{
    static Program program;
    Request r = {{{"cpu"}, 1}, {{"plain"}, 1}, .count = 100, .last_switches = ""};
    if (!parse(argc, argv, &r)) {
        fputs(usage, stderr);
        return 2;
    }
    unsigned passed = 0, failed = 0, skipped = 0;
    for (uint64_t number = r.first; number < r.first + r.count; number++) {
        generate_program(&program, number);
        const uint8_t *expected = evaluate_program(&program);
        if (r.prints)
            show(&program);
        skipped += expected ? 0 : r.devices.count;
        for (unsigned i = 0; expected && i < r.devices.count; i++) {
            Setting setting = {r.devices.at[i], r.modes.at[number % r.modes.count]};
            Outcome outcome = check(&r, &program, number, setting, expected);
            ++*(outcome == AGREES ? &passed : outcome == UNSUPPORTED ? &skipped : &failed);
        }
    }
    printf("%u runs passed, %u failed, %u skipped\n", passed, failed, skipped);
    return failed || !passed;
}
