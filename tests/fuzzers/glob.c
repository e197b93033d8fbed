/* The input is a pattern, a line feed and a name. Negating the pattern must negate the answer. */
#include "fuzz.h"

#include "skills/glob.h"

static void fuzz(char *input, size_t size)
{
    char *name = strchr(input, '\n');
    if (!name || !gjc_utf8_is_valid(input, size))
        return;
    *name++ = '\0';
    GJC_AUTO_FREE char *negated = gjc_text_format("!%s", input);
    GJC_AUTO_FREE gjc_glob *glob = NULL;
    GJC_AUTO_FREE gjc_glob *opposite = NULL;
    GJC_AUTO_BUFFER scratch = {0};
    gjc_error *error = NULL;
    if (!succeeded(gjc_glob_compile(input, &glob, &error), &error) ||
        gjc_glob_compile(negated, &opposite, NULL) != GJC_OK)
        return;
    const bool matches = gjc_glob_matches(glob, name, strlen(name), &scratch);
    REQUIRE(matches != gjc_glob_matches(opposite, name, strlen(name), &scratch));
    if (!strpbrk(input, "*?[{!\\"))
        REQUIRE(matches == (strcmp(input, name) == 0));
}
