#include "launches.h"

#include <glob.h>

void set_launch(void)
{
    static const char *const others[] = {TOKEN,
                                         COMMAND,
                                         REDACT,
                                         PREDECESSOR "TOKEN",
                                         PREDECESSOR "GENERATION",
                                         PREDECESSOR "RUN_ID",
                                         PREDECESSOR "INCARNATION"};
    for (size_t i = 0; i < COUNT(others); i++)
        unsetenv(others[i]);
    setenv(STATE, absolute("state"), 1);
    setenv(SESSION, "s1", 1);
    setenv(GENERATION, "g1", 1);
    setenv(RUN, "r1", 1);
    setenv(INCARNATION, "i1", 1);
}

void set_replacement(const char *token)
{
    set_launch();
    setenv(GENERATION, "g2", 1);
    setenv(RUN, "r2", 1);
    setenv(INCARNATION, "i2", 1);
    setenv(PREDECESSOR "TOKEN", token, 1);
    setenv(PREDECESSOR "GENERATION", "g1", 1);
    setenv(PREDECESSOR "RUN_ID", "r1", 1);
    setenv(PREDECESSOR "INCARNATION", "i1", 1);
}

char *only_file(const char *prefix)
{
    glob_t found;
    if (glob(text(DIRECTORY "/%s*", prefix), 0, NULL, &found) != 0)
        return NULL;
    CHECK_INT(found.gl_pathc, 1);
    char *content = read_file(found.gl_pathv[0]);
    globfree(&found);
    return content;
}

char *admitted(void)
{
    gjc_admission *admission = NULL;
    char *json = NULL;
    OK(gjc_owner_admit(NULL, &admission, &err));
    OK(gjc_admission_to_json(admission, &json, &err));
    gjc_admission_free(admission);
    return taken(json);
}
