/* C's part in the contention of all the languages. */
#include <gjc/gjc.h>

#include <stdio.h>
#include <stdlib.h>

static int add_one(void)
{
    char text[32];
    FILE *counter = fopen("counter", "r+");
    if (!counter)
        return 0;
    const int added = fgets(text, sizeof text, counter) && fseek(counter, 0, SEEK_SET) == 0 &&
                      fprintf(counter, "%ld", strtol(text, NULL, 10) + 1) > 0;
    return fclose(counter) == 0 && added;
}

int main(void)
{
    gjc_lock *lock = NULL;
    int going = gjc_lock_open("counter.lock", &lock, NULL) == GJC_OK;
    for (int i = 0; going && i < 200; i++)
        going =
            gjc_lock_acquire(lock, -1, NULL) == GJC_OK && add_one() && gjc_lock_release(lock, NULL) == GJC_OK;
    gjc_lock_free(lock);
    return !going;
}
