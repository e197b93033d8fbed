#include "support/test.h"

#include "base/map.h"

TEST(a_map_agrees_with_an_array_through_additions_and_removals)
{
    GJC_AUTO_MAP map = {.key_size = sizeof(uint32_t), .copies_keys = true};
    size_t expected[90] = {0};
    uint32_t random = 1;
    for (size_t round = 1; round <= 2000; round++) {
        random = random * 1664525 + 1013904223;
        const uint32_t changed = (random >> 8) % COUNT(expected);
        expected[changed] = random >> 31 ? round : 0;
        if (expected[changed])
            gjc_map_put(&map, &changed)->number = round;
        else
            gjc_map_remove(&map, &changed);
        size_t wrong = 0;
        size_t count = 0;
        for (uint32_t key = 0; key < COUNT(expected); key++) {
            wrong += gjc_map_number(&map, &key) != expected[key];
            count += expected[key] != 0;
        }
        CHECK_INT(wrong, 0);
        CHECK_INT(map.count, count);
        for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&map, entry));)
            count--;
        CHECK_INT(count, 0);
    }
}

TEST(a_map_keeps_its_own_copy_of_a_string_and_can_be_reused)
{
    GJC_AUTO_MAP set = {.copies_keys = true};
    for (int round = 0; round < 2; round++) {
        char key[] = "one";
        CHECK(!gjc_map_find(&set, key) && gjc_map_put(&set, key) && gjc_map_put(&set, ""));
        key[0] = 'O';
        CHECK(gjc_map_find(&set, "one") && gjc_map_find(&set, "") && !gjc_map_find(&set, key));
        gjc_map_clear(&set);
    }
}
