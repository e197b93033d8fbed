#include "support/comma_locale.h"

#include "support/test.h"

#include <locale.h>

void use_comma_locale(void)
{
    write_file("locales/source",
               "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    /* It exits with 1 for the categories that are left out. */
    (void)run("localedef -c -i locales/source locales/comma");
    setenv("LOCPATH", absolute("locales"), 1);
    if (!setlocale(LC_NUMERIC, "comma") || strcmp(text("%.1f", 1.5), "1,5") != 0)
        SKIP("localedef cannot make a locale here");
}
