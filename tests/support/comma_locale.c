#include "support/comma_locale.h"

#include "support/test.h"

#include <langinfo.h>
#include <locale.h>

void use_locale_with_point(const char *point)
{
    write_file("locales/points",
               text("<code_set_name> UTF-8\n<mb_cur_max> 2\n<mb_cur_min> 1\n<escape_char> /\n"
                    "CHARMAP\n<U002C> /x2c\n<U002E> /x2e\n<U066B> /xd9/xab\nEND CHARMAP\n"));
    write_file("locales/source",
               text("LC_NUMERIC\ndecimal_point \"<%s>\"\nthousands_sep \"<U002E>\"\ngrouping 3\n"
                    "END LC_NUMERIC\n",
                    point));
    /* It exits with 1 for the categories that are left out. */
    (void)run("cd locales && localedef -c -f ./points -i ./source ./made");
    setenv("LOCPATH", absolute("locales"), 1);
    if (!setlocale(LC_NUMERIC, "made") || strcmp(nl_langinfo(RADIXCHAR), ".") == 0)
        SKIP("localedef cannot make a locale");
}

void use_comma_locale(void)
{
    use_locale_with_point("U002C");
}
