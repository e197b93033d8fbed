// libgjc for C++11: owning types, and failures as exceptions. Copy it, and link with `pkg-config --libs gjc`.
#ifndef GJC_HPP
#define GJC_HPP

#include <gjc/gjc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <vector>

namespace gjc
{

class error : public std::runtime_error
{
  public:
    explicit error(const gjc_error *source)
        : std::runtime_error(gjc_error_message(source)), status(gjc_error_status(source)),
          system_error(gjc_error_errno(source))
    {
    }
    gjc_status status;
    int system_error;
};

namespace detail
{

template <class T> using owned = std::unique_ptr<T, void (*)(T *)>;

// Calls a function with a place for its error, and throws that.
template <class Function, class... Arguments> void call(Function function, Arguments... arguments)
{
    gjc_error *failure = nullptr;
    if (function(arguments..., &failure) != GJC_OK)
        throw error(owned<gjc_error>(failure, gjc_error_free).get());
}

// The same for a function whose last result is the caller's to free.
template <class T, class Function, class... Arguments>
owned<T> make(void (*free)(T *), Function function, Arguments... arguments)
{
    T *result = nullptr;
    call(function, arguments..., &result);
    return owned<T>(result, free);
}

inline const char *c_str(const std::string &text)
{
    if (text.find('\0') != std::string::npos)
        throw std::invalid_argument("a path or query holds a NUL");
    return text.c_str();
}

inline std::string text(const char *maybe)
{
    return maybe ? maybe : "";
}

inline int exceptions_in_flight()
{
#ifdef __cpp_lib_uncaught_exceptions
    return std::uncaught_exceptions();
#else
    return std::uncaught_exception() ? 1 : 0;
#endif
}

// Freeing a held lock would tell the next holder that all went well.
inline void abandon_and_free(gjc_lock *lock)
{
    gjc_lock_abandon(lock, nullptr);
    gjc_lock_free(lock);
}

} // namespace detail

// A TimedLockable, for std::unique_lock and std::lock_guard. Threads may share one, as they would a mutex.
class lock_file
{
  public:
    explicit lock_file(const std::string &path)
        : handle(detail::make(detail::abandon_and_free, gjc_lock_open, detail::c_str(path)))
    {
    }

    void lock()
    {
        acquire(std::unique_lock<std::timed_mutex>(own_threads()), -1);
    }

    bool try_lock()
    {
        return try_lock_for(std::chrono::milliseconds(0));
    }

    template <class Rep, class Period> bool try_lock_for(std::chrono::duration<Rep, Period> timeout)
    {
        // Compared as doubles, since a duration's max() would overflow the clock.
        const milliseconds century = std::chrono::hours(24 * 36525);
        const auto end = clock::now() + std::chrono::duration_cast<clock::duration>(std::max(
                                            milliseconds(0), std::min<milliseconds>(timeout, century)));
        std::unique_lock<std::timed_mutex> turn(own_threads(), end);
        const milliseconds left = end - clock::now();
        return turn && acquire(std::move(turn), static_cast<int64_t>(std::max(left.count() + 0.999, 0.0)));
    }

    template <class Clock, class Duration> bool try_lock_until(std::chrono::time_point<Clock, Duration> end)
    {
        return try_lock_for(milliseconds(end.time_since_epoch()) - Clock::now().time_since_epoch());
    }

    // Leaves the lock stale if an exception is passing through. A guard's destructor calls this, so it cannot
    // throw; verify() tells of a lost lock.
    void unlock() noexcept
    {
        if (turn_taken_in != getpid())
            return;
        const bool has_failed = detail::exceptions_in_flight() > exceptions_at_lock;
        (has_failed ? gjc_lock_abandon : gjc_lock_release)(handle.get(), nullptr);
        turn_taken_in = 0;
        threads.unlock();
    }

    void verify() const
    {
        detail::call(gjc_lock_verify, handle.get());
    }

    // Whether the last holder died, so that what the lock guards may need repair.
    bool recovered() const
    {
        return gjc_lock_recovered(handle.get()) != nullptr;
    }

  private:
    using clock = std::chrono::steady_clock;
    using milliseconds = std::chrono::duration<double, std::milli>;

    // A forked child frees the mutex that its parent had.
    std::timed_mutex &own_threads()
    {
        pid_t taker = turn_taken_in;
        if (taker != 0 && taker != getpid() && turn_taken_in.compare_exchange_strong(taker, 0))
            threads.unlock();
        return threads;
    }

    bool acquire(std::unique_lock<std::timed_mutex> turn, int64_t timeout_ms)
    {
        turn_taken_in = getpid();
        exceptions_at_lock = detail::exceptions_in_flight();
        try {
            detail::call(gjc_lock_acquire, handle.get(), timeout_ms);
        } catch (const error &failure) {
            turn_taken_in = 0;
            if (failure.status == GJC_ERR_TIMEOUT)
                return false;
            throw;
        }
        return turn.release() != nullptr;
    }

    detail::owned<gjc_lock> handle;
    std::timed_mutex threads;
    std::atomic<pid_t> turn_taken_in{0};
    int exceptions_at_lock = 0;
};

class file_identity
{
  public:
    explicit file_identity(const std::string &path)
        : handle(detail::make(gjc_file_identity_free, gjc_file_identify, detail::c_str(path), 0U))
    {
    }

    // Throws with GJC_ERR_MISMATCH if the path has come to mean another file.
    void unlink(const std::string &path) const
    {
        detail::call(gjc_file_unlink, detail::c_str(path), handle.get(), 0U);
    }

  private:
    detail::owned<gjc_file_identity> handle;
};

enum class presence {
    unknown = GJC_OBSERVED_UNKNOWN,
    present = GJC_OBSERVED_PRESENT,
    absent = GJC_OBSERVED_ABSENT,
};

struct observation {
    presence status;
    std::string identity; // if present
    std::string reason;   // if unknown
};

inline observation observe(int64_t pid)
{
    const auto seen = detail::make(gjc_observation_free, gjc_process_observe, pid);
    return {static_cast<presence>(gjc_observation_status(seen.get())),
            detail::text(gjc_observation_identity(seen.get())),
            detail::text(gjc_observation_reason(seen.get()))};
}

struct skill {
    std::string name, description, source, path;
};

struct page {
    std::vector<skill> skills;
    std::vector<std::string> messages; // among them, why a skill was left out
    int64_t matching;
    int64_t next_offset; // -1 on the last page
};

class catalog
{
  public:
    // Scans these roots or, with none, gjc's locations.
    explicit catalog(const std::vector<std::string> &roots = {}) : handle(nullptr, gjc_catalog_free)
    {
        const auto options = detail::make(gjc_catalog_options_free, gjc_catalog_options_new);
        for (const std::string &root : roots)
            detail::call(gjc_catalog_options_add_root, options.get(), detail::c_str(root), GJC_SOURCE_USER,
                         1);
        handle = detail::make(gjc_catalog_free, gjc_catalog_scan, options.get());
    }

    page page_at(int64_t offset, int64_t limit = 0, const std::string &query = "") const
    {
        const auto found =
            detail::make(gjc_page_free, gjc_catalog_page, handle.get(), detail::c_str(query), offset, limit);
        page result{{}, {}, gjc_page_matching(found.get()), gjc_page_next_offset(found.get())};
        for (size_t i = 0; i < gjc_page_count(found.get()); i++) {
            const gjc_skill *item = gjc_page_skill(found.get(), i);
            result.skills.push_back({gjc_skill_name(item), gjc_skill_description(item),
                                     gjc_skill_source(item), gjc_skill_path(item)});
        }
        for (size_t i = 0; i < gjc_page_message_count(found.get()); i++)
            result.messages.emplace_back(gjc_page_message(found.get(), i));
        return result;
    }

  private:
    detail::owned<gjc_catalog> handle;
};

} // namespace gjc

#endif
