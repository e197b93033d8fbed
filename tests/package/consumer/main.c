/* The main job, which between its four handles needs every library that libgjc links. */
#include <gjc/gjc.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The linter borrows another file's flags. */
#if (defined(_GNU_SOURCE) || defined(_FILE_OFFSET_BITS)) && !defined(__clang_analyzer__)
#error "libgjc's own definitions reached its user"
#endif

int main(void)
{
    gjc_error *error = NULL;
    gjc_lock *lock = NULL;
    gjc_file_identity *identity = NULL;
    gjc_observation *observation = NULL;
    gjc_catalog_options *options = NULL;
    gjc_catalog *catalog = NULL;
    gjc_page *page = NULL;
    const char skill[] = "---\ndescription: Tea.\n---\n";

    const int failed = gjc_lock_open("skills/tea/a.lock", &lock, &error) ||
                       gjc_lock_acquire(lock, 0, &error) ||
                       gjc_file_publish("skills/tea/SKILL.md", skill, strlen(skill), 0, 0, &error) ||
                       gjc_catalog_options_new(&options, &error) ||
                       gjc_catalog_options_add_root(options, "skills", GJC_SOURCE_USER, 1, &error) ||
                       gjc_catalog_scan(options, &catalog, &error) ||
                       gjc_catalog_page(catalog, "TEA", 0, 0, &page, &error) ||
                       gjc_file_identify("skills/tea/SKILL.md", 0, &identity, &error) ||
                       gjc_file_unlink("skills/tea/SKILL.md", identity, 0, &error) ||
                       gjc_process_observe(getpid(), &observation, &error) || gjc_lock_release(lock, &error);
    const int right = !failed && gjc_page_matching(page) == 1 && strcmp(gjc_version(), GJC_VERSION) == 0 &&
                      gjc_observation_status(observation) == GJC_OBSERVED_PRESENT;
    if (failed)
        fprintf(stderr, "%s\n", gjc_error_message(error));

    gjc_page_free(page);
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(options);
    gjc_observation_free(observation);
    gjc_file_identity_free(identity);
    gjc_lock_free(lock);
    gjc_error_free(error);
    return !right;
}
