#include "helpers.h"

#include <stdatomic.h>
#include <sys/mount.h>

#define PATIENT_MS 60000

static void make_program(const char *path)
{
    swap_in(path, "program");
    CHECK(chmod(path, 0755) == 0);
}

static char *json_of(const gjc_image *image)
{
    char *json = NULL;
    OK(gjc_image_to_json(image, &json, &err));
    return taken(json);
}

static gjc_status parse(const char *json, gjc_image **image)
{
    return gjc_image_from_json(json, strlen(json), image, &err);
}

static gjc_image *recorded(const char *path)
{
    gjc_image *image = NULL;
    OK(gjc_image_identify(path, &image, &err));
    const char *json = json_of(image);
    gjc_image_free(image);
    OK(parse(json, &image));
    return image;
}

static gjc_image *bare(const char *path)
{
    gjc_image *image = NULL;
    OK(gjc_image_open(path, &image, &err));
    return image;
}

static char *probe_within(gjc_image *image, int64_t timeout_ms)
{
    static const char *const states[] = {"unknown", "present", "gone", "replaced"};
    int32_t state = -1;
    const char *reason = NULL;
    OK(gjc_image_probe(image, timeout_ms, &state, &reason, &err));
    return text("%s %s", states[state], reason);
}

static char *probe(gjc_image *image)
{
    char *answer = probe_within(image, PATIENT_MS);
    CHECK_STR(probe_within(image, -1), answer);
    return answer;
}

TEST_EACH(tells_present_gone_and_replaced, 2)
{
    use_system(each ? NO_ORIGIN : FULL_SYSTEM);
    make_directories("bin");
    make_program("bin/p");
    CHECK(symlink("bin/p", "link") == 0);
    gjc_image *image = recorded("link");
    gjc_image *path_only = bare("link");
    CHECK_STR(gjc_image_path(image), absolute("link"));
    CHECK_STR(probe(image), "present same_file");
    CHECK_STR(probe(path_only), "present executable");

    CHECK(link("bin/p", "held") == 0);
    CHECK_STR(probe(image), "present same_file");
    CHECK(chmod("bin/p", 0644) == 0);
    CHECK_STR(probe(image), "replaced not_executable");
    CHECK_STR(probe(path_only), "replaced not_executable");
    write_file("bin/p", "edited in place");
    CHECK_STR(probe(image), "replaced modified");
    make_program("bin/p");
    CHECK_STR(probe(image), "replaced other_file");
    CHECK_STR(probe(path_only), "present executable");

    CHECK(unlink("bin/p") == 0);
    CHECK_STR(probe(image), "gone not_found");
    CHECK(mkfifo("bin/p", 0755) == 0);
    CHECK_STR(probe(path_only), "gone not_regular_file");
    remove_tree("bin");
    write_file("bin", "");
    CHECK_STR(probe(path_only), "gone not_found");
    gjc_image_free(image);
    gjc_image_free(path_only);
}

TEST(what_cannot_be_proven_is_unknown)
{
    make_directories("bin");
    make_program("bin/p");
    gjc_image *image = recorded("bin/p");
    const struct timespec before = status_of("bin/p").st_ctim;
    EVENTUALLY((edit_in_secret("bin/p", "PROGRAM"), status_of("bin/p").st_ctim.tv_nsec != before.tv_nsec));
    CHECK_STR(probe(image), "unknown touched");
    fault_deny("open", "bin/p", EACCES);
    CHECK_STR(probe(image), "unknown permission_denied");
    fault_clear();
    fault_deny("open", "bin/p", ESTALE);
    CHECK_STR(probe(image), "unknown io_error");
    gjc_image_free(image);
}

TEST(another_mount_namespace_proves_no_absence)
{
    need_real_processor();
    need_namespaces(0);
    make_directories("bin");
    make_program("bin/p");
    gjc_image *image = recorded("bin/p");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        CHECK_STR(probe(image), "present same_file");
        CHECK(mount("none", "bin", "tmpfs", 0, NULL) == 0);
        CHECK_STR(probe(image), "unknown other_view");
        CHECK(mount("none", "/proc", "tmpfs", 0, NULL) == 0);
        CHECK_STR(probe(image), "unknown other_view");
        FAILS(GJC_ERR_UNSUPPORTED, gjc_image_self(&image, &err));
    }
    CHECK_INT(finish_child(child), 0);
    gjc_image_free(image);
}

static gate *release;
static atomic_int looks;

static int hang_on_the_mount(const char *call, const char *path)
{
    sigset_t blocked;
    if (strcmp(call, "open") != 0 || !strstr(path, "hung"))
        return 0;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, SIGTERM));
    looks++;
    gate_wait(release);
    return 0;
}

TEST(a_look_that_hangs_times_out_and_is_not_repeated)
{
    release = gate_new();
    fault_watch(hang_on_the_mount);
    gjc_image *image = bare("hung");
    CHECK_STR(probe_within(image, 5), "unknown timeout");
    EVENTUALLY(looks == 1);
    CHECK_STR(probe_within(image, 5), "unknown timeout");
    CHECK_STR(probe_within(image, 0), "unknown timeout");
    CHECK_INT(looks, 1);

    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_image_set_cancel(image, cancel);
    gjc_cancel_trigger(cancel);
    FAILS(GJC_ERR_CANCELLED, gjc_image_probe(image, -1, &(int32_t){0}, NULL, &err));
    gjc_image_set_cancel(image, NULL);
    gjc_cancel_free(cancel);

    pid_t child;
    IN_CHILD (child) {
        fault_clear();
        CHECK_STR(probe_within(image, -1), "gone not_found");
    }
    CHECK_INT(finish_child(child), 0);

    gate_open(release);
    gate_open(release);
    CHECK_STR(probe_within(image, PATIENT_MS), "gone not_found");
    CHECK_INT(looks, 2);
    gjc_image_free(image);
}

TEST(abandoned_looks_are_capped_and_free_themselves)
{
    const long blocks = live_blocks();
    release = gate_new();
    const long descriptors = open_descriptors();
    fault_watch(hang_on_the_mount);
    for (int i = 0; i < 70; i++) {
        gjc_image *image = bare("hung");
        CHECK_STR(probe_within(image, 1), i < 64 ? "unknown timeout" : "unknown too_many_hung");
        gjc_image_free(image);
    }
    for (int i = 0; i < 64; i++)
        gate_open(release);
    EVENTUALLY(live_blocks() == blocks && open_descriptors() == descriptors);
    gjc_image *image = bare("other");
    CHECK_STR(probe(image), "gone not_found");
    gjc_image_free(image);
}

/* A FUSE mount whose server never answers. */
TEST(answers_in_time_on_a_mount_that_really_hangs)
{
    need_namespaces(0);
    make_directories("mount");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        const int server = open("/dev/fuse", O_RDWR | O_CLOEXEC);
        if (server < 0 ||
            mount("none", "mount", "fuse", 0, text("fd=%d,rootmode=40000,user_id=0,group_id=0", server)) != 0)
            _exit(2);
        gjc_image *image = bare("mount/p");
        CHECK_STR(probe_within(image, 20), "unknown timeout");
        close(server);
        CHECK_STR(probe(image), "unknown io_error");
    }
    const int status = finish_child(child);
    if (status == 2)
        SKIP("it needs to mount a FUSE file system");
    CHECK_INT(status, 0);
}

TEST(knows_its_own_path_even_after_deletion)
{
    gjc_image *image = NULL;
    OK(gjc_image_self(&image, &err));
    CHECK_STR(gjc_image_path(image), keep(realpath("/proc/self/exe", NULL)));
    CHECK_STR(probe(image), "present same_file");
    gjc_image_free(image);

    const char *copy = "cp \"$(command -v gjc-file)\" \"$p\"; export LD_LIBRARY_PATH=\"$(dirname \"$(command "
                       "-v gjc-file)\")/../lib\"";
    struct outcome outcome = run("p='./p (deleted)'; %s; \"$p\" image", copy);
    if (outcome.status == 126)
        SKIP("this file system runs no programs");
    CHECK_STR(json_at(outcome.out, "path"), absolute("p (deleted)"));
    outcome = run("p=./p; %s; exec 3<p; rm p; /proc/self/fd/3 image", copy);
    OK(parse(outcome.out, &image));
    CHECK_STR(gjc_image_path(image), absolute("p"));
    CHECK_STR(probe(image), "gone not_found");
    gjc_image_free(image);
}

TEST(refuses_bad_input)
{
    static const char *const bad[] = {"{}",
                                      "[]",
                                      "{\"path\":\"\"}",
                                      "{\"path\":\"p\"}",
                                      "{\"path\":\"/p\",\"view\":1}",
                                      "{\"path\":\"/p\",\"file\":{}}",
                                      "{\"path\":\"/p\",\"file\":7}"};
    gjc_image *image = NULL;
    for (size_t i = 0; i < COUNT(bad); i++)
        FAILS(GJC_ERR_INVALID, parse(bad[i], &image));
    FAILS(GJC_ERR_INVALID, gjc_image_open(text("/%05000d", 0), &image, &err));
    write_file("text", "");
    FAILS(GJC_ERR_WRONG_TYPE, gjc_image_identify("text", &image, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_image_identify(".", &image, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_image_identify("missing", &image, &err));
    image = bare("p");
    FAILS(GJC_ERR_INVALID, gjc_image_probe(image, -2, &(int32_t){0}, NULL, &err));
    gjc_image_free(image);
}

TEST_EACH(survives_every_fault, 6)
{
    make_program("p");
    gjc_image *original = recorded("p");
    const char *expected = json_of(original);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const long blocks = live_blocks();
        const long descriptors = open_descriptors();
        gjc_image *image = each == 5 ? recorded("p") : NULL;
        char *json = NULL;
        int32_t state = GJC_IMAGE_UNKNOWN;
        FAULTED(&sweep, each == 0   ? gjc_image_self(&image, &err)
                        : each == 1 ? gjc_image_identify("p", &image, &err)
                        : each == 2 ? gjc_image_open("p", &image, &err)
                        : each == 3 ? parse(expected, &image)
                        : each == 4 ? gjc_image_to_json(original, &json, &err)
                                    : gjc_image_probe(image, PATIENT_MS, &state, NULL, &err));
        CHECK(state == GJC_IMAGE_UNKNOWN || state == GJC_IMAGE_PRESENT);
        gjc_string_free(json);
        gjc_image_free(image);
        clear_error();
        EVENTUALLY(live_blocks() == blocks && open_descriptors() == descriptors);
    }
    gjc_image_free(original);
}
