/* A locale whose decimal point is a comma. */
#ifndef GJC_TESTS_COMMA_LOCALE_H
#define GJC_TESTS_COMMA_LOCALE_H

/* Builds one in the working directory and gives it to the process, or skips the test. */
void use_comma_locale(void);

#endif
