/* The ledger's files. */
#include "receipts.h"

static char *replace(const char *whole, const char *from, const char *to)
{
    const char *place = strstr(whole, from);
    if (!place)
        return text("%s", whole);
    return text("%.*s%s%s", (int)(place - whole), whole, to, replace(place + strlen(from), from, to));
}

static const char version_1[] =
    "{\"version\":1,\"name\":\"app\",\"paths\":[{\"path\":\"/home/user/.profile\",\"kind\":\"shared\"},"
    "{\"path\":\"/home/user/bin\",\"kind\":\"directory\"},{\"path\":\"/home/user/bin/app\","
    "\"kind\":\"owned\"},{\"path\":\"/home/user/share\",\"kind\":\"directory\"},"
    "{\"path\":\"/home/user/share/app\",\"kind\":\"owned\",\"unfinished\":true}],"
    "\"snapshots\":[{\"path\":\"/home/user/.profile\"},{\"path\":\"/home/user/bin\"},"
    "{\"path\":\"/home/user/bin/app\",\"installed\":{\"version\":1,\"entries\":[{\"relativePath\":\"\","
    "\"kind\":\"file\",\"mode\":\"0644\",\"dev\":\"65024\",\"ino\":\"11272482\",\"size\":\"7\","
    "\"mtimeNs\":\"1798878388567840554\",\"ctimeNs\":\"1798878388567840554\","
    "\"sha256\":\"1310ca2c8932dbd118668bd97442558a3e1f546b5e15c69699dfbd6024f548d8\"}]}},"
    "{\"path\":\"/home/user/share\"},{\"path\":\"/home/user/share/app\",\"installed\":{\"version\":1,"
    "\"entries\":[{\"relativePath\":\"\",\"kind\":\"directory\",\"mode\":\"0755\",\"dev\":\"65024\","
    "\"ino\":\"11313189\"},{\"relativePath\":\"a\",\"kind\":\"file\",\"mode\":\"0644\",\"dev\":\"65024\","
    "\"ino\":\"11313204\",\"size\":\"1\",\"mtimeNs\":\"1798878388567956016\","
    "\"ctimeNs\":\"1798878388567956016\","
    "\"sha256\":\"ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb\"},"
    "{\"relativePath\":\"link\",\"kind\":\"symlink\",\"mode\":\"0777\",\"dev\":\"65024\","
    "\"ino\":\"11313220\",\"size\":\"1\",\"mtimeNs\":\"1798878388570530716\","
    "\"ctimeNs\":\"1798878388570530716\","
    "\"sha256\":\"ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb\"}]},"
    "\"expected\":{\"version\":1,\"entries\":[{\"relativePath\":\"\",\"kind\":\"directory\","
    "\"dev\":\"65024\",\"ino\":\"11379541\"},{\"relativePath\":\"b\",\"kind\":\"file\",\"dev\":\"65024\","
    "\"ino\":\"11379542\",\"size\":\"3\",\"mtimeNs\":\"1798878388583728130\","
    "\"sha256\":\"3fc4ccfe745870e2c0d99f71f30ff0656c8dedd41cc1d7d3d376b0dbe685e2f3\"}]},"
    "\"foreign\":{\"version\":1,\"entries\":[{\"relativePath\":\"\",\"kind\":\"directory\","
    "\"mode\":\"0755\",\"dev\":\"65024\",\"ino\":\"11313189\"},{\"relativePath\":\"mine\","
    "\"kind\":\"file\",\"mode\":\"0644\",\"dev\":\"65024\",\"ino\":\"11313236\",\"size\":\"4\","
    "\"mtimeNs\":\"1798878388576285900\",\"ctimeNs\":\"1798878388576285900\","
    "\"sha256\":\"3fd30542fe3f61b14bd4a4b2dc0b6fb30fa6f63ebce52dd1778aaa8c4dc02cff\"}]}}],"
    "\"note\":\"{\\\"consent\\\":\\\"all\\\"}\"}\n";

/* The sample is about /home/user, and is moved to our "home". */
static char *sample(void)
{
    make_directories("home");
    return replace(version_1, "/home/user", keep(realpath("home", NULL)));
}

TEST_EACH(the_sample_of_version_1_opens, 2)
{
    umask(022);
    write_file(RECORD, each ? text("\xEF\xBB\xBF\r\n%s", replace(sample(), "\n", "\r\n")) : sample());
    CHECK_INT(run("cd home; mkdir bin share share/app; printf program > bin/app; printf a > share/app/a;"
                  "ln -s a share/app/link; printf two > share/app/b; printf mine > share/app/mine")
                  .status,
              0);
    gjc_receipt *receipt = open_receipt();
    char *json = NULL;
    OK(gjc_receipt_to_json(receipt, &json, &err));
    gjc_receipt_free(receipt);
    CHECK_STR(json_at(json, "note.consent"), "all");
    CHECK_STR(json_at(json, "state"), "unfinished");
    CHECK_STR(json_at(taken(json), "paths.0.kind"), "shared");
    CHECK_STR(verify(), "shared home/.profile, unfinished home/share/app");
    (void)uninstall(0);
    CHECK_STR(all_in("home"), "share share/app share/app/mine");
}

static const struct {
    const char *from;
    const char *to;
    gjc_status status;
} damages[] = {
    {"\"version\":1,\"name\"", "\"version\":3,\"name\"", GJC_ERR_UNSUPPORTED},
    {"\"version\":1,\"name\"", "\"name\"", GJC_ERR_CORRUPT},
    {"\"name\":\"app\"", "\"name\":\"ap\"", GJC_ERR_CORRUPT},
    {"\"name\"", "\"uninstalling\":1,\"name\"", GJC_ERR_CORRUPT},
    {"\"name\"", "\"note\":\"{\",\"name\"", GJC_ERR_CORRUPT},
    {"\"paths\"", "\"other\"", GJC_ERR_CORRUPT},
    {"\"snapshots\"", "\"other\"", GJC_ERR_CORRUPT},
    {"\"snapshots\":[", "\"snapshots\":[{},", GJC_ERR_CORRUPT},
    {"/home/bin/app\",\"kind", "/home/bin/other\",\"kind", GJC_ERR_CORRUPT},
    {"\"path\":\"/", "\"path\":\"", GJC_ERR_CORRUPT},
    {"/home/bin/app", "/home/bin/../app", GJC_ERR_CORRUPT},
    {"/home/bin/app", "/home/share/app/a", GJC_ERR_CORRUPT},
    {"\"owned\"", "\"tree\"", GJC_ERR_CORRUPT},
    {"\"installed\"", "\"other\"", GJC_ERR_CORRUPT},
    {"\"sha256\"", "\"other\"", GJC_ERR_CORRUPT},
    {"\"sub/b\"", "\"../b\"", GJC_ERR_CORRUPT},
    {"]}\n", "", GJC_ERR_CORRUPT},
    {NULL, "", GJC_ERR_CORRUPT},
    {NULL, "[]", GJC_ERR_CORRUPT},
};

TEST_EACH(a_damaged_receipt_is_reported_and_left_alone, COUNT(damages))
{
    install_sample();
    const char *before = all_in(".");
    const char *damaged = damages[each].from
                              ? replace(read_file(RECORD), damages[each].from, damages[each].to)
                              : damages[each].to;
    write_file(RECORD, damaged);
    gjc_receipt *receipt = open_receipt();
    gjc_report *report = NULL;
    char *json = NULL;
    FAILS(damages[each].status, gjc_receipt_begin(receipt, 0, &err));
    FAILS(damages[each].status, gjc_receipt_verify(receipt, &report, &err));
    FAILS(damages[each].status, gjc_receipt_read_note(receipt, &json, &err));
    FAILS(damages[each].status, gjc_receipt_uninstall(receipt, GJC_RECEIPT_FORCE, 0, &report, &err));
    CHECK_HAS(gjc_error_path(err), RECORD);
    gjc_receipt_free(receipt);
    CHECK_STR(state(), "unreadable " RECORD);
    CHECK_STR(read_file(RECORD), damaged);
    CHECK_STR(all_in("."), before);
}

TEST(a_receipt_must_be_a_regular_file_within_the_limit)
{
    gjc_receipt *receipt = open_receipt();
    CHECK(mkdir("ledger", 0700) == 0 && symlink("nowhere", RECORD) == 0);
    FAILS(GJC_ERR_WRONG_TYPE, gjc_receipt_begin(receipt, 0, &err));
    CHECK(unlink(RECORD) == 0 && mkfifo(RECORD, 0600) == 0);
    FAILS(GJC_ERR_WRONG_TYPE, gjc_receipt_begin(receipt, 0, &err));
    CHECK(unlink(RECORD) == 0);
    write_file(RECORD, "");
    CHECK(truncate(RECORD, (off_t)1 << 30) == 0);
    FAILS(GJC_ERR_LIMIT, gjc_receipt_begin(receipt, 0, &err));
    gjc_receipt_free(receipt);
}

TEST(any_name_has_a_private_file_of_its_own)
{
    const char *const names[] = {"../App", "App", "app", text("%0300d", 7)};
    umask(0);
    for (size_t i = 0; i < COUNT(names); i++) {
        gjc_receipt *receipt = NULL;
        OK(gjc_receipt_open("ledger/", names[i], &receipt, &err));
        OK(gjc_receipt_begin(receipt, 0, &err));
        commit(receipt);
    }
    CHECK_STR(state(), text("installed ../App, installed App, installed %s, installed app", names[3]));
    CHECK_STR(list_directory("."), "ledger");
    struct stat status;
    CHECK(stat("ledger", &status) == 0 && (status.st_mode & 07777) == 0700);
    CHECK(stat(RECORD, &status) == 0 && (status.st_mode & 07777) == 0600);
}
