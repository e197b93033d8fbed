/* A pattern is a list of steps. Matching follows every way through it at once, as the set of steps that the
 * name so far can have reached, so it never backtracks. */
#include "skills/glob.h"

#include "base/error.h"
#include "os/path.h"
#include "skills/fold.h"

enum kind {
    LITERAL,
    ANY,   /* ? */
    CLASS, /* its ranges follow it, up to `next` */
    NOT_CLASS,
    RANGE,
    STAR,     /* any run without a slash */
    ANY_RUN,  /* any run */
    OPTIONAL, /* goes on with the following step, or at `next` */
    OPEN,     /* starts the first alternative; `next` is the comma or brace that ends it */
    COMMA,    /* the same for a later one; `end` is the closing brace */
    CLOSE,
};

struct step {
    enum kind kind;
    int32_t low;
    int32_t high;
    uint16_t next;
    uint16_t end;
};

struct gjc_glob {
    bool is_negated;
    uint16_t count;
    struct step steps[];
};

struct compiler {
    gjc_glob *glob;
    const char *at;
    const char *end;
    size_t depth;
    struct {
        uint16_t open;
        uint16_t last; /* that, or the latest comma */
        bool starts_segment;
    } groups[GJC_GLOB_DEPTH_MAX];
    bool starts_segment;
};

static struct step *add_step(gjc_glob *glob, enum kind kind, int32_t code_point)
{
    glob->steps[glob->count] = (struct step){.kind = kind, .low = code_point, .high = code_point};
    return &glob->steps[glob->count++];
}

static int32_t next_literal(struct compiler *compiler)
{
    compiler->at += *compiler->at == '\\' && compiler->at + 1 < compiler->end;
    return gjc_fold_next(&compiler->at, compiler->end);
}

/* The bracket that closes the class which opens at `open`, or NULL. */
static const char *class_end(const char *open)
{
    const char *first = open + 1 + (open[1] == '!' || open[1] == '^');
    for (const char *at = first; *at; at += 1 + (at[0] == '\\' && at[1]))
        if (*at == ']' && at > first)
            return at;
    return NULL;
}

static bool brace_closes(const char *open)
{
    size_t depth = 0;
    bool classes_close = true;
    for (const char *at = open; *at; at++) {
        const char *close = *at == '[' && classes_close ? class_end(at) : NULL;
        classes_close &= *at != '[' || close;
        if (close || (at[0] == '\\' && at[1]))
            at = close ? close : at + 1;
        else if (*at == '{')
            depth++;
        else if (*at == '}' && --depth == 0)
            return true;
    }
    return false;
}

static void add_class(struct compiler *compiler, const char *close)
{
    const bool is_negated = compiler->at[1] == '!' || compiler->at[1] == '^';
    struct step *head = add_step(compiler->glob, is_negated ? NOT_CLASS : CLASS, 0);
    for (compiler->at += 1 + is_negated; compiler->at < close;) {
        struct step *range = add_step(compiler->glob, RANGE, next_literal(compiler));
        if (*compiler->at == '-' && compiler->at + 1 < close) {
            compiler->at++;
            range->high = next_literal(compiler);
        }
    }
    compiler->at = close + 1;
    head->next = compiler->glob->count;
}

static void add_stars(struct compiler *compiler)
{
    gjc_glob *glob = compiler->glob;
    const size_t count = strspn(compiler->at, "*");
    const char after = *(compiler->at += count);
    const bool is_globstar = count == 2 && compiler->starts_segment;
    if (is_globstar && after == GJC_FORMAT_SLASH) {
        const uint16_t next = (uint16_t)(glob->count + 3);
        add_step(glob, OPTIONAL, 0)->next = next;
        add_step(glob, ANY_RUN, 0);
    } else {
        const bool ends = !after || (compiler->depth > 0 && (after == ',' || after == '}'));
        add_step(glob, is_globstar && ends ? ANY_RUN : STAR, 0);
    }
}

static void end_alternative(struct compiler *compiler, enum kind kind)
{
    gjc_glob *glob = compiler->glob;
    const size_t top = compiler->depth - 1;
    const uint16_t here = glob->count;
    glob->steps[compiler->groups[top].last].next = here;
    compiler->groups[top].last = here;
    add_step(glob, kind, 0);
    compiler->at++;
    if (kind == CLOSE) {
        for (uint16_t at = compiler->groups[top].open; at != here; at = glob->steps[at].next)
            glob->steps[at].end = here;
        compiler->depth--;
    }
}

/* Gives false if braces nest too deeply. */
static bool add_next(struct compiler *compiler)
{
    const char byte = *compiler->at;
    const char *close = byte == '[' ? class_end(compiler->at) : NULL;
    bool starts_segment = byte == GJC_FORMAT_SLASH;
    if (close) {
        add_class(compiler, close);
    } else if (byte == '*') {
        add_stars(compiler);
    } else if (byte == '{' && brace_closes(compiler->at)) {
        if (compiler->depth == GJC_GLOB_DEPTH_MAX)
            return false;
        compiler->groups[compiler->depth].open = compiler->groups[compiler->depth].last =
            compiler->glob->count;
        starts_segment = compiler->groups[compiler->depth++].starts_segment = compiler->starts_segment;
        add_step(compiler->glob, OPEN, next_literal(compiler));
    } else if (compiler->depth > 0 && (byte == ',' || byte == '}')) {
        starts_segment = byte == ',' && compiler->groups[compiler->depth - 1].starts_segment;
        end_alternative(compiler, byte == ',' ? COMMA : CLOSE);
    } else {
        add_step(compiler->glob, byte == '?' ? ANY : LITERAL, next_literal(compiler));
    }
    compiler->starts_segment = starts_segment;
    return true;
}

gjc_status gjc_glob_compile(const char *pattern, gjc_glob **glob, gjc_error **error)
{
    const size_t length = strlen(pattern);
    if (length > GJC_GLOB_LENGTH_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "a glob is longer than the limit of %d bytes",
                        GJC_GLOB_LENGTH_MAX);
    /* No byte makes more than one step. */
    GJC_AUTO_FREE gjc_glob *made = gjc_os_alloc(sizeof *made + length * sizeof(struct step));
    if (!made)
        return gjc_fail_memory(error);
    const size_t negations = strspn(pattern, "!");
    made->is_negated = negations % 2 == 1;
    struct compiler compiler = {
        .glob = made, .at = pattern + negations, .end = pattern + length, .starts_segment = true};
    while (compiler.at < compiler.end)
        if (!add_next(&compiler))
            return gjc_fail(error, GJC_ERR_LIMIT, NULL,
                            "the braces of the glob %s nest deeper than %d levels", pattern,
                            GJC_GLOB_DEPTH_MAX);
    *glob = GJC_TAKE(made);
    return GJC_OK;
}

/* The steps that have been reached lie from `first` to `last`. The one after the final step is the goal. */
struct reached {
    char *flags;
    size_t first;
    size_t last;
};

static void reach(struct reached *set, size_t step)
{
    set->flags[step] = 1;
    set->first = step < set->first ? step : set->first;
    set->last = step > set->last ? step : set->last;
}

/* Adds what can be reached without taking a character. All of that lies further on. */
static void spread(const gjc_glob *glob, struct reached *set)
{
    for (size_t i = set->first; i <= set->last && i < glob->count; i++) {
        const struct step *step = &glob->steps[i];
        if (!set->flags[i] || step->kind < STAR)
            continue;
        reach(set, step->kind == COMMA ? step->end : i + 1);
        if (step->kind == OPTIONAL)
            reach(set, step->next);
        for (size_t comma = step->next; step->kind == OPEN && comma != step->end;
             comma = glob->steps[comma].next)
            reach(set, comma + 1);
    }
}

static bool is_in_class(const gjc_glob *glob, size_t head, int32_t code_point)
{
    for (size_t i = head + 1; i < glob->steps[head].next; i++)
        if (code_point >= glob->steps[i].low && code_point <= glob->steps[i].high)
            return true;
    return false;
}

/* Moves `from` into `to` by one character, and leaves its flags clear. */
static void advance(const gjc_glob *glob, const struct reached *from, struct reached *to, int32_t code_point)
{
    for (size_t i = from->first; i <= from->last; i++) {
        const bool is_live = from->flags[i] && i < glob->count;
        from->flags[i] = 0;
        if (!is_live)
            continue;
        const struct step *step = &glob->steps[i];
        if ((step->kind == LITERAL && step->low == code_point) ||
            (step->kind == ANY && code_point != GJC_FORMAT_SLASH))
            reach(to, i + 1);
        else if (step->kind == ANY_RUN || (step->kind == STAR && code_point != GJC_FORMAT_SLASH))
            reach(to, i);
        else if ((step->kind == CLASS || step->kind == NOT_CLASS) &&
                 is_in_class(glob, i, code_point) == (step->kind == CLASS))
            reach(to, step->next);
    }
}

bool gjc_glob_matches(const gjc_glob *glob, const char *name, size_t length, gjc_buffer *scratch)
{
    const size_t size = (size_t)glob->count + 1;
    char *flags = gjc_buffer_reserve(scratch, 2 * size);
    if (!flags)
        return false;
    memset(flags, 0, 2 * size);
    struct reached now = {flags, SIZE_MAX, 0};
    reach(&now, 0);
    spread(glob, &now);
    for (const char *end = name + length; name < end && now.first <= now.last;) {
        struct reached next = {now.flags == flags ? flags + size : flags, SIZE_MAX, 0};
        const int32_t code_point = gjc_fold_next(&name, end);
        advance(glob, &now, &next, code_point == GJC_OS_SEPARATOR ? GJC_FORMAT_SLASH : code_point);
        spread(glob, &next);
        now = next;
    }
    return (now.flags[glob->count] != 0) != glob->is_negated;
}
