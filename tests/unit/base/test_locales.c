#include "support/test.h"

#include "base/json_reader.h"
#include "base/json_writer.h"
#include "support/comma_locale.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>

static locale_t locale_with_point(const char *point)
{
    use_locale_with_point(point);
    /* glibc's newlocale() leaks its copy of LOCPATH. */
    const locale_t made = duplocale(LC_GLOBAL_LOCALE);
    CHECK(made && setlocale(LC_NUMERIC, "C"));
    return made;
}

static void *read_and_write_reals(void *locale)
{
    static const char json[] = "[1.5,-0.001,0.30000000000000004,1.2345e+300,5e-324]";
    uselocale(locale);
    for (int round = 0; round < 5000; round++) {
        GJC_AUTO_JSON value = NULL;
        GJC_AUTO_JSON_WRITER writer = {0};
        CHECK_INT(gjc_json_parse(json, strlen(json), NULL, &value, NULL), GJC_OK);
        gjc_json_value(&writer, NULL, value);
        CHECK(strcmp(writer.text.data, json) == 0);
    }
    uselocale(LC_GLOBAL_LOCALE);
    return NULL;
}

TEST_EACH(no_locale_of_any_thread_changes_a_number, 2)
{
    const locale_t locale = locale_with_point(each ? "U066B" : "U002C");
    pthread_t thread;
    CHECK_INT(pthread_create(&thread, NULL, read_and_write_reals, locale), 0);
    read_and_write_reals(LC_GLOBAL_LOCALE);
    pthread_join(thread, NULL);
    freelocale(locale);
}

TEST_EACH(no_rounding_mode_changes_a_number, 3)
{
    const int mode = (const int[]){FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[each];
    CHECK_INT(fesetround(mode), 0);
    read_and_write_reals(LC_GLOBAL_LOCALE);
    CHECK_INT(fegetround(), mode);
}
