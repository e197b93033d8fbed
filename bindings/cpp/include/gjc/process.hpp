// Processes: observing, spawning, signalling and stopping them.
#ifndef GJC_PROCESS_HPP
#define GJC_PROCESS_HPP

#include <gjc/base.hpp>
#include <gjc/process.h>

#include <functional>

namespace gjc
{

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

enum class liveness {
    uncertain = GJC_PROCESS_UNCERTAIN,
    alive = GJC_PROCESS_ALIVE,
    exited = GJC_PROCESS_EXITED,
};

struct verdict {
    liveness status;
    std::string reason;
};

namespace detail
{

template <class Function, class Subject> verdict judge(Function function, Subject subject)
{
    const char *reason = nullptr;
    const int32_t status = function(subject, &reason);
    return {static_cast<liveness>(status), text(reason)};
}

} // namespace detail

// Judges a stored identity.
inline verdict check_identity(const std::string &identity)
{
    int32_t status = 0;
    const char *reason = detail::get<const char *>(gjc_process_check, detail::c_str(identity), &status);
    return {static_cast<liveness>(status), detail::text(reason)};
}

struct process_entry {
    int64_t pid, parent;
    std::string name;
};

// A snapshot of processes.
class process_table : public detail::owner<gjc_process_table>
{
  public:
    static process_table read()
    {
        return from(gjc_process_table_read);
    }

    static process_table ancestors(int64_t pid)
    {
        return from(gjc_process_ancestors, pid);
    }

    process_table children(int64_t pid) const
    {
        return from(gjc_process_table_children, native_handle(), pid);
    }

    process_table descendants(int64_t pid) const
    {
        return from(gjc_process_table_descendants, native_handle(), pid);
    }

    std::vector<process_entry> entries() const
    {
        const gjc_process_table *table = native_handle();
        std::vector<process_entry> all;
        for (size_t i = 0; i < gjc_process_table_count(table); i++)
            all.push_back({gjc_process_table_pid(table, i), gjc_process_table_parent(table, i),
                           detail::text(gjc_process_table_name(table, i))});
        return all;
    }

    std::string identity(size_t index) const
    {
        return detail::get_text(gjc_process_table_identity, native_handle(), index);
    }

    // Why processes may be missing, or empty if the table is complete.
    std::string reason() const
    {
        return detail::text(gjc_process_table_reason(native_handle()));
    }

  private:
    friend class process;
    explicit process_table(detail::owned<gjc_process_table> made) : owner(std::move(made))
    {
    }

    template <class Function, class... Arguments>
    static process_table from(Function function, Arguments... arguments)
    {
        return process_table(detail::make(gjc_process_table_free, function, arguments...));
    }
};

class spawn_options : public detail::owner<gjc_spawn_options>
{
  public:
    explicit spawn_options(uint32_t flags = 0)
        : owner(detail::make(gjc_spawn_options_free, gjc_spawn_options_new))
    {
        set(gjc_spawn_options_set_flags, flags);
    }

    spawn_options &program(const std::string &path)
    {
        return set(gjc_spawn_options_set_program, detail::c_str(path));
    }

    spawn_options &directory(const std::string &path)
    {
        return set(gjc_spawn_options_set_directory, detail::c_str(path));
    }

    // nullptr removes the variable.
    spawn_options &variable(const std::string &name, const optional_text &content)
    {
        return set(gjc_spawn_options_set_variable, detail::c_str(name), content.c_str());
    }

    spawn_options &keep_variable(const std::string &name)
    {
        return set(gjc_spawn_options_keep_variable, detail::c_str(name));
    }

    spawn_options &fd(int32_t child_fd, int32_t own_fd)
    {
        return set(gjc_spawn_options_set_fd, child_fd, own_fd);
    }

  private:
    template <class Function, class... Arguments>
    spawn_options &set(Function function, Arguments... arguments)
    {
        detail::call(function, native_handle(), arguments...);
        return *this;
    }
};

// The exit code and signal 0, or code -1 and the signal that killed the child.
struct exit_result {
    int32_t code, signal;
};

struct process_info {
    std::vector<std::string> arguments;
    std::string executable, directory; // empty if unknown
    int64_t user;                      // -1 if unknown
};

// One process, and never a later one with its pid. The destructor signals nothing.
class process : public detail::owner<gjc_process>
{
  public:
    static process open(int64_t pid)
    {
        return from(gjc_process_open, pid);
    }

    static process open_identity(const std::string &identity)
    {
        return from(gjc_process_open_identity, detail::c_str(identity));
    }

    static process find_ancestor(int64_t pid, const std::string &program)
    {
        return from(gjc_process_find_ancestor, pid, detail::c_str(program));
    }

    static process spawn(const std::vector<std::string> &arguments,
                         const spawn_options &options = spawn_options())
    {
        std::vector<const char *> list = detail::c_strs(arguments);
        list.push_back(nullptr);
        return from(gjc_process_spawn, list.data(), options.native_handle());
    }

    int64_t pid() const
    {
        return gjc_process_pid(native_handle());
    }

    // Throws if the system gave none, since an empty identity must not be stored.
    std::string identity() const
    {
        const char *found = gjc_process_identity(native_handle());
        if (!found)
            throw std::runtime_error("the system gave no identity for this process");
        return found;
    }

    void set_cancel(const cancel &token)
    {
        gjc_process_set_cancel(native_handle(), token.native_handle());
    }

    verdict check()
    {
        return detail::judge(gjc_process_verdict, native_handle());
    }

    // False if the process had exited, and nothing was sent.
    bool send_signal(int32_t number)
    {
        return detail::get<int32_t>(gjc_process_signal, native_handle(), number) != GJC_SIGNAL_GONE;
    }

    // False after the timeout.
    bool wait(timeout limit = forever)
    {
        return detail::call_unless(GJC_ERR_TIMEOUT, gjc_process_wait, native_handle(), limit.ms());
    }

    exit_result exit_status()
    {
        exit_result result{};
        detail::call(gjc_process_exit_status, native_handle(), &result.code, &result.signal);
        return result;
    }

    // Lets a child that was spawned with GJC_SPAWN_HELD run its program.
    void release()
    {
        detail::call(gjc_process_release, native_handle());
    }

    void add_to(watch &target, int64_t tag)
    {
        detail::call(gjc_process_watch, native_handle(), target.native_handle(), tag);
    }

    process_table members()
    {
        return process_table::from(gjc_process_members, native_handle());
    }

    process_info inspect()
    {
        const auto info = detail::make(gjc_process_info_free, gjc_process_inspect, native_handle());
        return {detail::texts(info.get(), gjc_process_info_argument_count, gjc_process_info_argument),
                detail::text(gjc_process_info_executable(info.get())),
                detail::text(gjc_process_info_directory(info.get())), gjc_process_info_user(info.get())};
    }

  private:
    explicit process(detail::owned<gjc_process> made) : owner(std::move(made))
    {
    }

    template <class Function, class... Arguments>
    static process from(Function function, Arguments... arguments)
    {
        return process(detail::make(gjc_process_free, function, arguments...));
    }
};

// Sends SIGTERM, waits for up to `grace`, sends SIGKILL, and waits for up to `limit`.
inline report stop(const std::vector<std::reference_wrapper<process>> &processes, timeout grace,
                   timeout limit = forever, uint32_t flags = 0)
{
    std::vector<gjc_process *> handles;
    handles.reserve(processes.size());
    for (const process &each : processes)
        handles.push_back(each.native_handle());
    return detail::get_report(gjc_process_stop, handles.data(), handles.size(), flags, grace.ms(),
                              limit.ms());
}

} // namespace gjc

#endif
