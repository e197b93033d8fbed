// The C++ header's behaviour. tests/bindings/run runs it in an empty directory.
#include <gjc/gjc.hpp>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#if __cplusplus >= 201402L
#include <shared_mutex>
#endif

#define CHECK(condition) check(static_cast<bool>(condition), #condition)
#define FAILS(status, action) check(failure_of([&] { action; }) == (status), #action)

using std::chrono::seconds;

static void check(bool holds, const char *what)
{
    if (!holds)
        throw std::logic_error(what);
}

template <class Action> static gjc_status failure_of(Action action)
{
    try {
        action();
    } catch (const gjc::error &failure) {
        return failure.status;
    }
    return GJC_OK;
}

static void write_file(const std::string &name, const std::string &content)
{
    auto batch = gjc::batch::begin(".");
    batch.put(name, content);
    batch.commit();
}

static bool is_reported(gjc::watch &watch, int64_t expected)
{
    int64_t tag = 0;
    return watch.next(tag, seconds(60)) && tag == expected;
}

static void locks()
{
    gjc::lock_file lock("a.lock");
    gjc::lock_file other("a.lock");
    {
        const std::unique_lock<gjc::lock_file> held(lock);
        CHECK(!std::unique_lock<gjc::lock_file>(other, std::chrono::milliseconds(5)));
        CHECK(!other.try_lock());
        FAILS(GJC_ERR_TIMEOUT, other.lock(seconds(0)));
        CHECK(gjc::lock_info(lock.path()).state() == gjc::lock_state::held &&
              gjc::lock_info("a.lock").pid() == getpid());
        CHECK(std::remove("a.lock") == 0);
        FAILS(GJC_ERR_LOCK_LOST, lock.verify());
    }
    const std::unique_lock<gjc::lock_file> held(other, std::try_to_lock);
    CHECK(held && !other.recovered());
    const gjc::cancel token;
    lock.set_cancel(token);
    const auto canceller = std::async(std::launch::async, [token] { token.trigger(); });
    FAILS(GJC_ERR_CANCELLED, lock.lock());
}

static bool was_stale(gjc::lock_file &lock)
{
    const std::lock_guard<gjc::lock_file> guard(lock);
    return lock.recovered();
}

static void unfinished_work(const std::string &path, gjc::lock_mode mode)
{
    gjc::lock_file lock(path, mode);
    FAILS(GJC_ERR_NOT_FOUND, const std::lock_guard<gjc::lock_file> guard(lock);
          gjc::file_identity("missing"));
    CHECK(was_stale(lock));
    CHECK(!was_stale(lock));
    gjc::lock_file(path, mode).lock();
    CHECK(was_stale(lock));
    lock.lock();
    lock.abandon();
    CHECK(was_stale(lock));
}

static void threads_share_a_lock(const std::string &path, gjc::lock_mode mode)
{
    gjc::lock_file lock(path, mode);
    int total = 0;
    const auto count = [&] {
        for (int i = 0; i < 100; i++) {
            const std::lock_guard<gjc::lock_file> guard(lock);
            const int before = total;
            std::this_thread::sleep_for(std::chrono::microseconds(50));
            total = before + 1;
        }
    };
    auto helper = std::async(std::launch::async, count);
    count();
    helper.get();
    CHECK(total == 200);
}

static void readers_and_slots()
{
    gjc::lock_file lock("shared.lock", gjc::lock_mode::kernel);
    gjc::watch watch;
    lock.lock_shared();
    lock.add_to(watch, 3);
#if __cplusplus >= 201402L
    CHECK(std::shared_lock<gjc::lock_file>(lock, seconds(5)));
#endif
    CHECK(lock.try_lock_shared() && !lock.try_lock());
    lock.unlock_shared();
    lock.unlock_shared();
    CHECK(is_reported(watch, 3) && lock.try_lock() && !lock.try_lock_shared());
    lock.unlock();

    gjc::lock_file pool(gjc::lock_file::path_of_key(".", "any/text"), gjc::slots{2});
    CHECK(pool.try_lock() && pool.try_lock() && !pool.try_lock());
    pool.unlock();
    CHECK(pool.try_lock());
}

static void several_locks()
{
    gjc::lock_file stale("first.lock");
    gjc::lock_file busy("second.lock");
    gjc::lock_file other("second.lock");
    stale.lock();
    stale.abandon();
    other.lock();
    FAILS(GJC_ERR_TIMEOUT, gjc::lock_file::lock_all({stale, busy}, seconds(0)));
    const auto helper = std::async(std::launch::async, [&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        other.unlock();
    });
    gjc::lock_file::lock_all({stale, busy});
    CHECK(stale.recovered() && !busy.recovered() && !other.try_lock());
    busy.unlock();
    stale.unlock();
    CHECK(!was_stale(stale) && !was_stale(other));
}

static void forks()
{
    gjc::lock_file lock("fork.lock");
    std::unique_lock<gjc::lock_file> held(lock);
    if (fork() == 0)
        _exit(lock.try_lock_for(std::chrono::seconds(20)) ? 0 : 1);
    held.unlock();
    int status = 0;
    CHECK(wait(&status) > 0 && status == 0);
}

static void endless_timeouts()
{
    gjc::lock_file lock("endless.lock");
    gjc::lock_file other("endless.lock");
    std::unique_lock<gjc::lock_file> held(lock);
    auto waiter = std::async(std::launch::async, [&] {
        return std::unique_lock<gjc::lock_file>(other, std::chrono::hours::max()).owns_lock();
    });
    waiter.wait_for(std::chrono::milliseconds(50));
    held.unlock();
    CHECK(waiter.get());
    CHECK(held.try_lock_until(std::chrono::system_clock::time_point::max()));
    CHECK(!other.try_lock_for(std::chrono::hours::min()));
}

static void files()
{
    const std::string bytes("a\0b", 3);
    gjc::publish_file("first", bytes);
    FAILS(GJC_ERR_EXISTS, gjc::publish_file("first", ""));
    const gjc::root here(".");
    const auto first = here.read_identified("first", 3);
    CHECK(first.first == bytes && gjc::file_identity::from_json(first.second.to_json()).size() == 3);
    FAILS(GJC_ERR_REFUSED, here.read("../outside", 3));
    gjc::replace_file("first", "2");
    try {
        first.second.unlink("first");
        CHECK(false);
    } catch (const gjc::error &failure) {
        CHECK(failure.status == GJC_ERR_MISMATCH && failure.details()["differs"].size() > 0);
    }
    const gjc::file_identity second("first");
    for (const bool commits : {false, true}) {
        auto batch = gjc::batch::begin(".", seconds(0));
        batch.put("tree/old", "3");
        batch.append("4");
        batch.remove("first", &second);
        CHECK(!batch.recovered() && here.read("first", 9) == "2");
        if (commits)
            batch.commit();
    }
    CHECK(here.read("tree/old", 9) == "34");
    FAILS(GJC_ERR_NOT_FOUND, second.verify("first"));

    const gjc::tree snapshot("tree");
    write_file("tree/new", "5");
    snapshot.remove("tree");
    CHECK(std::ifstream("tree/new") && !std::ifstream("tree/old"));
}

static void processes()
{
    const std::string identity = gjc::observe(getpid()).identity;
    CHECK(gjc::check_identity(identity).status == gjc::liveness::alive);
    CHECK(gjc::observe(INT32_MAX).status == gjc::presence::absent);
    CHECK(gjc::observe(0).reason == "invalid_pid");
    CHECK(gjc::process::open_identity(identity).inspect().user == geteuid());

    auto shell = gjc::process::spawn({"sh", "-c", "exit $CODE"},
                                     gjc::spawn_options(GJC_SPAWN_HELD).variable("CODE", "3"));
    CHECK(!shell.wait(seconds(0)));
    shell.release();
    CHECK(shell.wait() && shell.exit_status().code == 3);

    auto group = gjc::process::spawn({"sleep", "100"}, gjc::spawn_options(GJC_SPAWN_ENDS_WITH_CALLER));
    gjc::watch watch;
    group.add_to(watch, 1);
    CHECK(group.members().entries().at(0).pid == group.pid());
    CHECK(gjc::stop({group}, seconds(60)).at(0).outcome == "terminated" && is_reported(watch, 1));
    CHECK(group.exit_status().signal == SIGTERM && !group.send_signal(SIGKILL));
}

static void skills()
{
    for (const std::string name : {"a", "b", "c", "d", "e"})
        write_file("skills/" + name + "/SKILL.md", "---\ndescription: é-" + name + "\n---\nbody");
    gjc::catalog catalog({"skills"});
    std::string names;
    for (int64_t offset = 0; offset >= 0; names += "/") {
        const gjc::page page = catalog.page_at(offset, 2);
        for (const gjc::skill &skill : page.skills)
            names += skill.name;
        offset = page.next_offset;
    }
    CHECK(names == "ab/cd/e/");
    CHECK(catalog.page_at(0, 0, "É-C").skills.at(0).description == "é-c");
    const gjc::skill kept = gjc::catalog::scan(gjc::catalog_options().add_root("skills")).find("C");
    CHECK(kept.read_body() == "body" && kept.frontmatter()["description"].text() == "é-c");

    gjc::watch watch;
    catalog.add_to(watch, 4);
    CHECK(!catalog.refresh());
    write_file("skills/f/SKILL.md", "no frontmatter");
    CHECK(is_reported(watch, 4) && catalog.refresh() && catalog.skills().size() == 5);
    CHECK(catalog.page_at(0).messages.at(0).find("skills/f") != std::string::npos);
    CHECK(catalog.diagnostics().at(0).outcome == "no_frontmatter");
}

static void records()
{
    gjc::store store("store");
    gjc::watch watch;
    store.add_to(watch, 2, "s");
    const gjc::record absent = store.get("s", "a");
    CHECK(!absent && store.put("s", "a", "1", absent.revision) && is_reported(watch, 2));
    FAILS(GJC_ERR_CONFLICT, store.put("s", "a", "2", absent.revision));
    store.begin("s", "a").put("3");
    auto both = store.begin_all({{"s", "a"}, {"s", "b"}});
    both.select(1).put("4");
    CHECK(both.select(0).get().json == "1");
    FAILS(GJC_ERR_TIMEOUT, store.erase("s", "a", GJC_STORE_ANY, seconds(0)));
    both.commit();
    const gjc::record_page page = store.list("s").page_at(1);
    CHECK(page.records.at(0).json == "4" && page.next_offset == -1 && !page.damaged);
    CHECK(store.scopes()["scopes"][0].text() == "s" && store.erase_scope("s") == 2);

    const gjc::value old = gjc::change_rules(store, "s", "rules", GJC_RULES_ADD, "read");
    gjc::change_rules(store, "s", "rules", GJC_RULES_DELETE, "read");
    gjc::drop_tombstones(store, "s", "rules", seconds(0));
    gjc::change_rules(store, "s", "rules", GJC_RULES_MERGE, old.to_json());
    CHECK(old["rules"].size() == 1 && gjc::get_rules(store, "s", "rules")["rules"].to_json() == "[]");
}

static void claims()
{
    gjc::claims names("claims");
    CHECK(!names.get("tree"));
    const gjc::claim mine = names.take("tree", 0, gjc::forever, "[1]");
    CHECK(gjc::claim::parse_token(mine.token).second == mine.generation && !mine.previous());
    auto child = gjc::process::spawn({"sleep", "100"}, gjc::spawn_options(GJC_SPAWN_ENDS_WITH_CALLER));
    const gjc::claim theirs = names.transfer("tree", mine.generation, child.identity());
    CHECK(theirs.pid == child.pid() && theirs.payload == "[1]");
    FAILS(GJC_ERR_CONFLICT, names.take("tree"));
    FAILS(GJC_ERR_INVALID, names.take("other", 0, gjc::forever, nullptr, ""));
    gjc::watch watch;
    names.add_to(watch, 5);
    CHECK(child.send_signal(SIGKILL) && is_reported(watch, 5));
    const gjc::claim again = names.take("tree", GJC_CLAIM_WAIT, seconds(60));
    CHECK(again.outcome == gjc::claim_outcome::recovered && again.previous().generation == theirs.generation);
    names.release("tree", again.generation, "done");
    CHECK(names.list().claims.empty() &&
          names.list(nullptr, GJC_CLAIM_RELEASED).claims.at(0).release_reason == "done");
}

static void mailboxes()
{
    gjc::mailbox box("mail", "box");
    gjc::watch watch;
    box.add_to(watch, 6);
    const std::string bytes("a\0b", 3);
    CHECK(box.send(bytes, gjc::forever, "key") == 1 && box.send("again", gjc::forever, "key") == 1);
    CHECK(is_reported(watch, 6) && box.receive().deliveries() == 1);
    gjc::message message = box.receive(seconds(0));
    CHECK(message.data() == bytes && message.sequence() == 1 && message.deliveries() == 2);
    message.acknowledge();
    CHECK(!box.receive(seconds(0)) && gjc::mailbox::list("mail")[0]["messages"].integer(-1) == 0);
    box.retire();
    FAILS(GJC_ERR_REFUSED, box.send("late"));
}

int main()
{
    try {
        locks();
        for (const auto test : {unfinished_work, threads_share_a_lock}) {
            test("file.lock", gjc::lock_mode::file);
            test("kernel.lock", gjc::lock_mode::kernel);
        }
        for (const auto test : {readers_and_slots, several_locks, forks, endless_timeouts, files, processes,
                                skills, records, claims, mailboxes})
            test();
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "failed: %s\n", failure.what());
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
