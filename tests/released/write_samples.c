/* Writes the samples that no program can. Usage: write_samples claim|probe DIRECTORY */
#include <gjc/claim.h>
#include <gjc/probe.h>

#include <stdio.h>
#include <string.h>

static gjc_error *error;

static int take_with_kernel_lock(const char *directory)
{
    gjc_claims *claims = NULL;
    gjc_claim *claim = NULL;
    const int failed =
        gjc_claims_open(directory, &claims, &error) ||
        gjc_claims_take(claims, "locked", NULL, NULL, 0, GJC_CLAIM_KERNEL_LOCK, 0, &claim, &error);
    gjc_claim_free(claim);
    gjc_claims_free(claims);
    return failed;
}

/* An entry is named for the executable's path. This spelling means the same to a test in any directory. */
static int remember(const char *directory, const char *prober, int32_t state, const char *fact)
{
    gjc_probe *probe = NULL;
    int32_t found;
    const int failed = gjc_probe_open(directory, prober, "1", &probe, &error) ||
                       gjc_probe_set_lifetimes(probe, -1, -1, &error) ||
                       gjc_probe_lookup(probe, "/proc/self/cwd/tool", &found, &error) ||
                       gjc_probe_store(probe, state, fact, strlen(fact), &error);
    gjc_probe_free(probe);
    return failed;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const int failed = strcmp(argv[1], "claim") == 0
                           ? take_with_kernel_lock(argv[2])
                           : remember(argv[2], "version", GJC_PROBE_SUCCESS, "{\"version\": \"2.1\"}") ||
                                 remember(argv[2], "features", GJC_PROBE_FAILURE, "\"no such option\"");
    if (failed)
        fprintf(stderr, "%s\n", gjc_error_message(error));
    gjc_error_free(error);
    return failed;
}
