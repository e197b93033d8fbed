// Locks, for std::lock_guard, std::unique_lock and std::shared_lock.
#ifndef GJC_LOCK_HPP
#define GJC_LOCK_HPP

#include <gjc/base.hpp>
#include <gjc/lock.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace gjc
{

enum class lock_mode {
    file = GJC_LOCK_MODE_FILE,
    kernel = GJC_LOCK_MODE_KERNEL,
};

// Kernel mode with up to this many holders at once.
struct slots {
    uint32_t count;
};

enum class lock_state {
    unknown = GJC_LOCK_UNKNOWN,
    free = GJC_LOCK_FREE,
    held = GJC_LOCK_HELD,
    stale = GJC_LOCK_STALE,
};

// The verdict on one lock file.
class lock_info : public detail::owner<gjc_lock_info>
{
  public:
    explicit lock_info(const std::string &path)
        : owner(detail::make(gjc_lock_info_free, gjc_lock_inspect, detail::c_str(path)))
    {
    }

    lock_state state() const
    {
        return static_cast<lock_state>(gjc_lock_info_state(native_handle()));
    }

    std::string reason() const
    {
        return detail::text(gjc_lock_info_reason(native_handle()));
    }

    std::string message() const
    {
        return detail::text(gjc_lock_info_message(native_handle()));
    }

    int64_t pid() const
    {
        return gjc_lock_info_pid(native_handle());
    }

    std::string host() const
    {
        return detail::text(gjc_lock_info_host(native_handle()));
    }

    void break_lock(uint32_t flags = 0, timeout limit = forever) const
    {
        detail::call(gjc_lock_break, native_handle(), flags, limit.ms());
    }
};

// A TimedLockable and, in kernel mode, a SharedTimedLockable. Threads may share one, as they would a mutex:
// each that waits or holds has a C handle of its own.
class lock_file
{
  public:
    explicit lock_file(const std::string &path, lock_mode mode = lock_mode::file) : kind(mode)
    {
        idle.emplace_back(open(path));
        absolute_path = gjc_lock_path(idle.back().handle.get());
    }

    lock_file(const std::string &path, slots limit) : lock_file(path, lock_mode::kernel)
    {
        detail::call(gjc_lock_set_slots, idle.back().handle.get(), limit.count);
        slot_count = limit.count;
    }

    // The path of the lock that any text names within a directory.
    static std::string path_of_key(const std::string &directory, const std::string &key)
    {
        return gjc_lock_path(
            detail::make(gjc_lock_free, gjc_lock_open_key, detail::c_str(directory), detail::c_str(key))
                .get());
    }

    const std::string &path() const noexcept
    {
        return absolute_path;
    }

    // For the waits that begin from now on.
    void set_cancel(const cancel &token)
    {
        const std::lock_guard<std::mutex> guard(lists);
        canceller = token;
    }

    // Reports `tag` when try_lock(), or with `shared` try_lock_shared(), may succeed.
    void add_to(watch &target, int64_t tag, bool shared = false) const
    {
        const auto handle = open(absolute_path);
        set_mode(handle.get(), shared);
        detail::call(gjc_lock_watch, handle.get(), target.native_handle(), tag);
    }

    // With a timeout it throws GJC_ERR_TIMEOUT, whose details name the holder.
    void lock(timeout limit = forever)
    {
        acquire(false, limit, GJC_OK);
    }

    // Takes all of the locks or none, in an order that cannot deadlock. Give each to a guard with
    // std::adopt_lock. std::lock and std::scoped_lock take and release in turn, which loses recovered().
    static void lock_all(const std::vector<std::reference_wrapper<lock_file>> &locks, timeout limit = forever)
    {
        users mine;
        std::vector<gjc_lock *> handles;
        handles.reserve(locks.size());
        for (lock_file &each : locks)
            handles.push_back(each.prepare(mine, false));
        detail::call(gjc_lock_acquire_all, handles.data(), handles.size(), limit.ms());
        for (lock_file &each : locks)
            each.settle(mine, true);
    }

    bool try_lock()
    {
        return try_lock_for(std::chrono::seconds(0));
    }

    bool try_lock_for(timeout limit)
    {
        return acquire(false, limit, GJC_ERR_TIMEOUT);
    }

    template <class Clock, class Duration> bool try_lock_until(std::chrono::time_point<Clock, Duration> end)
    {
        return try_lock_for(until(end));
    }

    // Leaves the lock stale if an exception is passing through. A guard's destructor calls this, so it cannot
    // throw; verify() tells of a lost lock.
    void unlock() noexcept
    {
        end_hold(false);
    }

    // Unlocks and leaves the lock stale, for work that failed halfway without an exception.
    void abandon() noexcept
    {
        end_hold(true);
    }

    void lock_shared(timeout limit = forever)
    {
        acquire(true, limit, GJC_OK);
    }

    bool try_lock_shared()
    {
        return try_lock_shared_for(std::chrono::seconds(0));
    }

    bool try_lock_shared_for(timeout limit)
    {
        return acquire(true, limit, GJC_ERR_TIMEOUT);
    }

    template <class Clock, class Duration>
    bool try_lock_shared_until(std::chrono::time_point<Clock, Duration> end)
    {
        return try_lock_shared_for(until(end));
    }

    void unlock_shared() noexcept
    {
        unlock();
    }

    void verify() const
    {
        const std::lock_guard<std::mutex> guard(lists);
        detail::call(gjc_lock_verify, own_handle());
    }

    // Whether the last holder died or abandoned the lock, so that what it guards may need repair.
    bool recovered() const
    {
        const std::lock_guard<std::mutex> guard(lists);
        return gjc_lock_recovered(own_handle()) != nullptr;
    }

  private:
    struct user {
        explicit user(detail::owned<gjc_lock> made) : handle(std::move(made))
        {
        }
        detail::owned<gjc_lock> handle;
        std::thread::id thread;
        int exceptions_at_lock = 0;
    };
    using users = std::list<user>;

    static int exceptions_in_flight()
    {
#ifdef __cpp_lib_uncaught_exceptions
        return std::uncaught_exceptions();
#else
        return std::uncaught_exception() ? 1 : 0;
#endif
    }

    // Freeing a held lock would tell the next holder that all went well.
    static void abandon_and_free(gjc_lock *handle)
    {
        gjc_lock_abandon(handle, nullptr);
        gjc_lock_free(handle);
    }

    static detail::owned<gjc_lock> open(const std::string &path)
    {
        return detail::make(abandon_and_free, gjc_lock_open, detail::c_str(path));
    }

    template <class Clock, class Duration> static timeout until(std::chrono::time_point<Clock, Duration> end)
    {
        return std::chrono::duration<double>(end.time_since_epoch()) - Clock::now().time_since_epoch();
    }

    void set_mode(gjc_lock *handle, bool shared) const
    {
        if (shared && (kind != lock_mode::kernel || slot_count > 0))
            throw std::logic_error("only a lock in kernel mode, without slots, can be shared");
        if (slot_count > 0)
            detail::call(gjc_lock_set_slots, handle, slot_count);
        else
            detail::call(gjc_lock_set_mode, handle,
                         shared ? GJC_LOCK_MODE_SHARED : static_cast<uint32_t>(kind));
    }

    // Moves an idle handle to the end of `mine`.
    gjc_lock *prepare(users &mine, bool shared)
    {
        std::unique_lock<std::mutex> guard(lists);
        if (idle.empty())
            idle.emplace_back(open(absolute_path));
        mine.splice(mine.end(), idle, idle.begin());
        gjc_lock *const handle = mine.back().handle.get();
        gjc_lock_set_cancel(handle, canceller.native_handle());
        guard.unlock();
        set_mode(handle, shared);
        return handle;
    }

    // Takes back the first handle of `mine`.
    void settle(users &mine, bool is_held)
    {
        mine.front().thread = std::this_thread::get_id();
        mine.front().exceptions_at_lock = exceptions_in_flight();
        const std::lock_guard<std::mutex> guard(lists);
        users &target = is_held ? holders : idle;
        target.splice(target.begin(), mine, mine.begin());
    }

    bool acquire(bool shared, timeout limit, gjc_status usual)
    {
        users mine;
        const bool is_held = detail::call_unless(usual, gjc_lock_acquire, prepare(mine, shared), limit.ms());
        settle(mine, is_held);
        return is_held;
    }

    // The calling thread's latest hold. If it has none, a guard was moved to it, and any will do.
    users::const_iterator own_hold() const
    {
        const auto found = std::find_if(holders.begin(), holders.end(), [](const user &each) {
            return each.thread == std::this_thread::get_id();
        });
        return found != holders.end() ? found : holders.begin();
    }

    // Use it only under the mutex: another thread may take an idle handle, or end a hold.
    const gjc_lock *own_handle() const
    {
        return !holders.empty() ? own_hold()->handle.get()
               : !idle.empty()  ? idle.front().handle.get()
                                : nullptr;
    }

    // The mutex also orders this holder's memory before that of the next thread.
    void end_hold(bool has_failed) noexcept
    {
        const std::lock_guard<std::mutex> guard(lists);
        if (holders.empty())
            return;
        const auto hold = own_hold();
        has_failed = has_failed || exceptions_in_flight() > hold->exceptions_at_lock;
        (has_failed ? gjc_lock_abandon : gjc_lock_release)(hold->handle.get(), nullptr);
        idle.splice(idle.begin(), holders, hold);
    }

    std::string absolute_path;
    lock_mode kind;
    uint32_t slot_count = 0;
    mutable std::mutex lists; // guards the next three, and is never held during a wait
    users idle, holders;
    cancel canceller{nullptr};
};

} // namespace gjc

#endif
