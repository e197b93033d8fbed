/* Random histories of several sets, beside a model that forgets nothing. */
#include "sets.h"

#include "support/replaying.h"

enum {
    SETS = 3,
    TEXTS = 4,
    STEPS = 60, /* at most one add each, so that the adds fit a bit mask */
    SEEDS = 30,
};

/* The adds that a copy has seen, and those whose deletion it has seen. */
struct copy {
    const char *json;
    uint64_t added;
    uint64_t deleted;
};

struct world {
    struct copy sets[SETS];
    struct copy history[STEPS];
    uint64_t adds_of[2][TEXTS]; /* rules, and quarantines */
};

static uint64_t in_force(const struct world *world, const struct copy *copy, int is_quarantine,
                         uint32_t which)
{
    return copy->added & ~copy->deleted & world->adds_of[is_quarantine][which];
}

static void check_against_model(const struct world *world, const struct copy *copy)
{
    for (int is_quarantine = 0; is_quarantine < 2; is_quarantine++) {
        const char *list = "";
        for (uint32_t which = 0; which < TEXTS; which++)
            if (in_force(world, copy, is_quarantine, which))
                list = text("%s%s\"%u\"", list, *list ? "," : "", which);
        CHECK_STR(json_at(copy->json, is_quarantine ? "quarantined" : "rules"), text("[%s]", list));
    }
}

static void merge(const char *directory, struct copy *set, const struct copy *other)
{
    *set = (struct copy){change(directory, GJC_RULES_MERGE, other->json), set->added | other->added,
                         set->deleted | other->deleted};
}

static void take_step(struct world *world, uint32_t step, uint64_t *seed)
{
    const uint32_t index = random_below(seed, SETS);
    const char *directory = text("set-%u", index);
    struct copy *set = &world->sets[index];
    const uint32_t which = random_below(seed, TEXTS);
    const int is_quarantine = random_below(seed, 4) == 0;
    const uint32_t action = step == 0 ? 0 : random_below(seed, 10);
    if (action < 3) {
        set->json =
            change(directory, is_quarantine ? GJC_RULES_QUARANTINE : GJC_RULES_TIGHTEN, text("%u", which));
        if (!in_force(world, set, is_quarantine, which)) {
            set->added |= UINT64_C(1) << step;
            world->adds_of[is_quarantine][which] |= UINT64_C(1) << step;
        }
    } else if (action < 6) {
        set->json = change(directory, is_quarantine ? GJC_RULES_LIFT : GJC_RULES_DELETE, text("%u", which));
        set->deleted |= in_force(world, set, is_quarantine, which);
    } else if (action < 7) {
        set->json = change(directory, DROP, NULL);
        CHECK(!strstr(set->json, "deletedAtMs"));
    } else {
        merge(directory, set, &world->history[random_below(seed, step)]);
    }
    check_against_model(world, set);
    world->history[step] = *set;
}

static void live(struct world *world, uint64_t *seed)
{
    skip_syncs();
    work_in_memory();
    for (uint32_t step = 0; step < STEPS; step++)
        take_step(world, step, seed);
}

TEST_EACH(no_old_copy_undoes_a_deletion_whose_tombstone_was_dropped, SEEDS)
{
    uint64_t seed = 1000 + (uint64_t)each;
    struct world world = {0};
    live(&world, &seed);
    struct copy *set = &world.sets[0];
    for (int step = STEPS - 1; step >= 0; step--) {
        change("set-0", DROP, NULL);
        merge("set-0", set, &world.history[step]);
        check_against_model(&world, set);
    }
}

TEST_EACH(merging_gives_one_result_in_any_order_and_grouping, SEEDS)
{
    uint64_t seed = 2000 + (uint64_t)each;
    struct world world = {0};
    live(&world, &seed);
    struct copy chosen[5];
    for (size_t i = 0; i < COUNT(chosen); i++)
        chosen[i] = world.history[random_below(&seed, STEPS)];
    const char *first = NULL;
    for (int round = 0; round < 6; round++) {
        for (uint32_t i = COUNT(chosen) - 1; i > 0; i--) {
            const uint32_t other = random_below(&seed, i + 1);
            const struct copy moved = chosen[i];
            chosen[i] = chosen[other];
            chosen[other] = moved;
        }
        /* Each copy goes to one group or both, and then the groups are merged. */
        struct copy groups[2] = {0};
        for (size_t i = 0; i < COUNT(chosen); i++) {
            const uint32_t mask = i == 0 ? 2 : 1 + random_below(&seed, 3);
            for (int group = 0; group < 2; group++)
                if (mask >> group & 1)
                    merge(text("group-%d-%d", round, group), &groups[group], &chosen[i]);
        }
        merge(text("group-%d-0", round), &groups[0], &groups[1]);
        check_against_model(&world, &groups[0]);
        first = first ? first : groups[0].json;
        CHECK_STR(state_of(groups[0].json), state_of(first));
    }
}
