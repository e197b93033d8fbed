/* Locales whose decimal point is not a full stop. Each is built in the working directory, or the test is
 * skipped. */
#ifndef GJC_TESTS_COMMA_LOCALE_H
#define GJC_TESTS_COMMA_LOCALE_H

/* Gives the process a locale whose decimal point is `point`: "U002C" or "U066B". */
void use_locale_with_point(const char *point);

void use_comma_locale(void);

#endif
