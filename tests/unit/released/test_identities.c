/* Identities of files, trees, images and processes. */
#include "samples.h"

#include <gjc/file.h>
#include <gjc/process.h>

/* Later releases may add members. */
static void check_members(const char *json, const char *stored, const char *prefix, const char *keys)
{
    for (char *rest = text("%s", keys); rest;) {
        const char *key = text("%s%s", prefix, strsep(&rest, " "));
        CHECK_MSG(json_at(stored, key), "the sample has no %s", key);
        CHECK_STR(json_at(json, key), json_at(stored, key));
    }
}

static gjc_file_identity *identity_from(const char *json)
{
    gjc_file_identity *identity = NULL;
    OK(gjc_file_identity_from_json(json, strlen(json), &identity, &err));
    return identity;
}

TEST(a_files_identity_keeps_every_field_and_refuses_a_copy)
{
    unpack("1.0.0/identities");
    gjc_file_identity *identity = identity_from(read_file("file.json"));
    CHECK_INT(gjc_file_identity_size(identity), 8);
    CHECK_STR(gjc_file_identity_sha256(identity),
              "434728a410a78f56fc1b5899c3593436e61ab0c731e9072d95e96db290205e53");
    char *json = NULL;
    OK(gjc_file_identity_to_json(identity, &json, &err));
    check_members(taken(json), read_file("file.json"), "",
                  "kind dev ino nlink size mtimeNs ctimeNs sha256 parentDev parentIno birthNs generation");
    FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("file", identity, 0, &err));
    gjc_file_identity_free(identity);
    CHECK(exists("file"));
}

TEST(a_files_identity_removes_that_file)
{
    unpack("1.0.0/identities");
    gjc_file_identity *identity = identity_from(with_inode_of(read_file("file.json"), "file"));
    OK(gjc_file_unlink("file", identity, 0, &err));
    gjc_file_identity_free(identity);
    CHECK(!exists("file"));
}

TEST(a_snapshot_removes_what_is_unchanged)
{
    unpack("1.0.0/identities");
    const char *stored = read_file("tree.json");
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    char *json = NULL;
    OK(gjc_tree_from_json(stored, strlen(stored), &tree, &err));
    OK(gjc_tree_to_json(tree, &json, &err));
    const char *written = taken(json);
    for (int i = 0; i < 6; i++)
        check_members(written, stored, text("entries.%d.", i), "relativePath kind mode dev ino birthNs");
    check_members(written, stored, "entries.1.", "nlink size mtimeNs ctimeNs sha256 generation");
    OK(gjc_tree_compare("tree", tree, GJC_FILE_BY_CONTENT, &report, &err));
    const char *outcomes = outcomes_of(report);
    for (char *rest = text("tree/a tree/empty tree/link tree/sub/b"); rest;)
        CHECK_HAS(outcomes, text("intact %s", strsep(&rest, " ")));

    write_file("tree/sub/b", "edited");
    OK(gjc_tree_remove("tree", tree, GJC_FILE_BY_CONTENT, &report, &err));
    gjc_report_free(report);
    gjc_tree_free(tree);
    CHECK_STR(list_directory("tree"), "sub");
    CHECK_STR(read_file("tree/sub/b"), "edited");
}

TEST(an_image_keeps_every_field_and_proves_nothing_after_its_boot)
{
    unpack("1.0.0/identities");
    const char *stored = read_file("image.json");
    gjc_image *image = NULL;
    char *json = NULL;
    OK(gjc_image_from_json(stored, strlen(stored), &image, &err));
    CHECK_STR(gjc_image_path(image), in_sample("tool"));
    OK(gjc_image_to_json(image, &json, &err));
    const char *written = taken(json);
    check_members(written, stored, "", "path view");
    check_members(written, stored, "file.", "kind mode dev ino nlink size mtimeNs ctimeNs birthNs");
    int32_t state = -1;
    OK(gjc_image_probe(image, -1, &state, NULL, &err));
    CHECK_INT(state, GJC_IMAGE_UNKNOWN);
    gjc_image_free(image);
}

TEST(a_process_of_another_machine_is_uncertain)
{
    unpack("1.0.0/identities");
    const char *stored = read_file("process.json");
    gjc_process *process = NULL;
    const char *reason = NULL;
    OK(gjc_process_open_identity(json_at(stored, "identity"), &process, &err));
    CHECK_INT(gjc_process_pid(process), strtol(json_at(stored, "pid"), NULL, 10));
    CHECK_STR(gjc_process_incarnation(process), json_at(stored, "incarnation"));
    CHECK_STR(gjc_process_identity(process), json_at(stored, "identity"));
    CHECK_INT(gjc_process_verdict(process, &reason), GJC_PROCESS_UNCERTAIN);
    CHECK_STR(reason, "other_machine");
    gjc_process_free(process);
}
