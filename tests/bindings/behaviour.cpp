// Run by tests/bindings/run, which describes the working directory. With "count", it only adds to the
// counter.
#include "gjc.hpp"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition)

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

static void count(gjc::lock_file &lock, int times)
{
    for (int i = 0; i < times; i++) {
        const std::lock_guard<gjc::lock_file> guard(lock);
        long value = 0;
        std::ifstream("counter") >> value;
        std::ofstream("counter") << value + 1;
    }
}

static void locks()
{
    gjc::lock_file lock("stale.lock");
    gjc::lock_file other("stale.lock");
    {
        const std::unique_lock<gjc::lock_file> held(lock);
        CHECK(lock.recovered());
        CHECK(!std::unique_lock<gjc::lock_file>(other, std::chrono::milliseconds(5)));
        CHECK(!other.try_lock());
        CHECK(std::remove("stale.lock") == 0);
        CHECK(failure_of([&] { lock.verify(); }) == GJC_ERR_LOCK_LOST);
    }
    const std::unique_lock<gjc::lock_file> held(other, std::try_to_lock);
    CHECK(held && !other.recovered());
}

static bool was_stale(gjc::lock_file &lock)
{
    const std::lock_guard<gjc::lock_file> guard(lock);
    return lock.recovered();
}

static void unfinished_work()
{
    gjc::lock_file lock("failed.lock");
    CHECK(failure_of([&] {
              const std::lock_guard<gjc::lock_file> guard(lock);
              gjc::file_identity("missing");
          }) == GJC_ERR_NOT_FOUND);
    CHECK(was_stale(lock));
    CHECK(!was_stale(lock));
    gjc::lock_file("failed.lock").lock();
    CHECK(was_stale(lock));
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
    const gjc::file_identity first("first");
    CHECK(std::rename("second", "first") == 0);
    CHECK(failure_of([&] { first.unlink("first"); }) == GJC_ERR_MISMATCH);
    gjc::file_identity("first").unlink("first");
    CHECK(failure_of([] { gjc::file_identity{"first"}.unlink("first"); }) == GJC_ERR_NOT_FOUND);
}

static void processes_and_skills()
{
    CHECK(gjc::observe(getpid()).status == gjc::presence::present &&
          !gjc::observe(getpid()).identity.empty());
    CHECK(gjc::observe(INT32_MAX).status == gjc::presence::absent);
    CHECK(gjc::observe(0).reason == "invalid_pid");

    const gjc::catalog catalog({"skills"});
    std::string names;
    for (int64_t offset = 0; offset >= 0; names += "/") {
        const gjc::page page = catalog.page_at(offset, 2);
        for (const gjc::skill &skill : page.skills)
            names += skill.name;
        offset = page.next_offset;
    }
    CHECK(gjc::catalog({"broken"}).page_at(0).messages.at(0).find("broken/f") != std::string::npos);
    CHECK(names == "ab/cd/e/");
    CHECK(catalog.page_at(0, 0, "É-C").skills.at(0).description == "é-c");
}

int main(int argc, char ** /* argv */)
{
    try {
        if (argc > 1) {
            gjc::lock_file lock("counter.lock");
            std::thread helper(count, std::ref(lock), 100);
            count(lock, 100);
            helper.join();
        } else {
            locks();
            unfinished_work();
            forks();
            endless_timeouts();
            files();
            processes_and_skills();
        }
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "failed: %s\n", failure.what());
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
