// Errors, timeouts, cancelling, JSON values, reports and watches.
#ifndef GJC_BASE_HPP
#define GJC_BASE_HPP

#include <gjc/value.h>
#include <gjc/watch.h>

#include <chrono>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gjc
{

// A part of some JSON, or nothing, which is false. Lookups can be chained, and checked once at the end.
class value
{
  public:
    value() = default;
    explicit value(std::shared_ptr<const gjc_value> part) : handle(std::move(part))
    {
    }

    static value parse(const std::string &json);

    explicit operator bool() const noexcept
    {
        return handle != nullptr;
    }

    // One of the GJC_VALUE_ constants.
    int32_t type() const noexcept
    {
        return gjc_value_type(handle.get());
    }

    size_t size() const noexcept
    {
        return gjc_value_count(handle.get());
    }

    value operator[](const std::string &name) const;

    value operator[](size_t index) const
    {
        return part(gjc_value_item(handle.get(), index));
    }

    std::string text(const std::string &fallback = "") const
    {
        const char *found = gjc_value_text(handle.get());
        return found ? found : fallback;
    }

    int64_t integer(int64_t fallback = 0) const noexcept
    {
        return gjc_value_integer(handle.get(), fallback);
    }

    std::string to_path() const;
    std::string to_json() const;

  private:
    value part(const gjc_value *found) const
    {
        return value(std::shared_ptr<const gjc_value>(handle, found));
    }

    std::shared_ptr<const gjc_value> handle;
};

namespace detail
{

template <class T> using owned = std::unique_ptr<T, void (*)(T *)>;

inline std::string text(const char *maybe)
{
    return maybe ? maybe : "";
}

} // namespace detail

class error : public std::runtime_error
{
  public:
    explicit error(std::shared_ptr<const gjc_error> failure)
        : std::runtime_error(gjc_error_message(failure.get())), status(gjc_error_status(failure.get())),
          system_error(gjc_error_errno(failure.get())), source(std::move(failure))
    {
    }

    std::string path() const
    {
        return detail::text(gjc_error_path(source.get()));
    }

    // Gajae Code's own code, such as "install_conflict", or empty.
    std::string code() const
    {
        return detail::text(gjc_error_code(source.get()));
    }

    value details() const
    {
        const char *json = gjc_error_details(source.get());
        return json ? value::parse(json) : value();
    }

    gjc_status status;
    int system_error;

  private:
    std::shared_ptr<const gjc_error> source;
};

namespace detail
{

// Calls a function with a place for its error. Gives false for the status `usual`, and throws any other.
template <class Function, class... Arguments>
bool call_unless(gjc_status usual, Function function, Arguments... arguments)
{
    gjc_error *raw = nullptr;
    const gjc_status status = function(arguments..., &raw);
    owned<gjc_error> failure(raw, gjc_error_free);
    if (status != GJC_OK && status != usual)
        throw error(std::move(failure));
    return status == GJC_OK;
}

template <class Function, class... Arguments> void call(Function function, Arguments... arguments)
{
    call_unless(GJC_OK, function, arguments...);
}

// The same two for a function whose last result is the caller's to free.
template <class T, class Function, class... Arguments>
owned<T> make_unless(gjc_status usual, void (*free)(T *), Function function, Arguments... arguments)
{
    T *result = nullptr;
    call_unless(usual, function, arguments..., &result);
    return owned<T>(result, free);
}

template <class T, class Function, class... Arguments>
owned<T> make(void (*free)(T *), Function function, Arguments... arguments)
{
    return make_unless(GJC_OK, free, function, arguments...);
}

// For a last result that is a number or is lent.
template <class T, class Function, class... Arguments> T get(Function function, Arguments... arguments)
{
    T result{};
    call(function, arguments..., &result);
    return result;
}

template <class Function, class... Arguments> std::string get_text(Function function, Arguments... arguments)
{
    return make(gjc_string_free, function, arguments...).get();
}

template <class Function, class... Arguments> value get_value(Function function, Arguments... arguments)
{
    return value(make(gjc_value_free, function, arguments...));
}

// Copies the strings that an object lends by index.
template <class T>
std::vector<std::string> texts(const T *object, size_t (*count)(const T *),
                               const char *(*item)(const T *, size_t))
{
    std::vector<std::string> all;
    for (size_t i = 0; i < count(object); i++)
        all.emplace_back(item(object, i));
    return all;
}

inline const char *c_str(const std::string &text)
{
    if (text.find('\0') != std::string::npos)
        throw std::invalid_argument("a path or name holds a NUL");
    return text.c_str();
}

inline std::vector<const char *> c_strs(const std::vector<std::string> &all)
{
    std::vector<const char *> list(all.size());
    for (size_t i = 0; i < all.size(); i++)
        list[i] = c_str(all[i]);
    return list;
}

} // namespace detail

inline value value::parse(const std::string &json)
{
    return detail::get_value(gjc_value_parse, json.data(), json.size());
}

inline value value::operator[](const std::string &name) const
{
    return part(gjc_value_member(handle.get(), detail::c_str(name)));
}

inline std::string value::to_path() const
{
    return detail::get_text(gjc_value_to_path, handle.get());
}

inline std::string value::to_json() const
{
    return detail::get_text(gjc_value_to_json, handle.get());
}

// A parameter that is text or, as nullptr, none. Empty text is text, so an unset variable never means "all".
class optional_text
{
  public:
    optional_text(const char *given = nullptr) : content(detail::text(given)), is_set(given != nullptr)
    {
    }
    optional_text(std::string given) : content(std::move(given)), is_set(true)
    {
    }

    const char *c_str() const
    {
        return is_set ? detail::c_str(content) : nullptr;
    }

    size_t size() const noexcept
    {
        return content.size();
    }

  private:
    std::string content;
    bool is_set;
};

// Any std::chrono duration. Zero or less tries once, as in the standard library. The default waits for ever.
class timeout
{
  public:
    constexpr timeout() : count(-1)
    {
    }

    // Compared as doubles, since a duration's max() would overflow. Thirty thousand years are for ever.
    template <class Rep, class Period> timeout(std::chrono::duration<Rep, Period> duration)
    {
        const double exact = std::chrono::duration<double, std::milli>(duration).count();
        count = exact > 1e15 ? -1 : exact > 0 ? static_cast<int64_t>(std::ceil(exact)) : 0;
    }

    int64_t ms() const noexcept
    {
        return count;
    }

  private:
    int64_t count;
};

constexpr timeout forever{};

// Ends the waits of whatever it is attached to with GJC_ERR_CANCELLED. Copies and threads share one.
class cancel
{
  public:
    cancel() : handle(detail::make(gjc_cancel_free, gjc_cancel_new))
    {
    }

    // One that nothing can trigger. Attaching it detaches another.
    cancel(std::nullptr_t) noexcept
    {
    }

    // Also safe in a signal handler.
    void trigger() const noexcept
    {
        gjc_cancel_trigger(handle.get());
    }

    gjc_cancel *native_handle() const noexcept
    {
        return handle.get();
    }

  private:
    std::shared_ptr<gjc_cancel> handle;
};

struct report_entry {
    std::string outcome, path, reason;
};

using report = std::vector<report_entry>;

namespace detail
{

inline report copy(const gjc_report *source)
{
    report all;
    for (size_t i = 0; i < gjc_report_count(source); i++)
        all.push_back(
            {gjc_report_outcome(source, i), gjc_report_path(source, i), text(gjc_report_reason(source, i))});
    return all;
}

template <class Function, class... Arguments> report get_report(Function function, Arguments... arguments)
{
    return copy(make(gjc_report_free, function, arguments...).get());
}

// The base of each class that owns one C handle. Such a class can be moved, and not copied.
template <class T> class owner
{
  public:
    // For the C functions that have no method here. The object still owns it.
    T *native_handle() const noexcept
    {
        return handle.get();
    }

  protected:
    explicit owner(owned<T> made) : handle(std::move(made))
    {
    }

  private:
    owned<T> handle;
};

} // namespace detail

// Waits until something may have changed. Each area's add_to() adds its thing under a tag of your choice. Add
// first and read afterwards, and no change is missed.
class watch : public detail::owner<gjc_watch>
{
  public:
    watch() : owner(detail::make(gjc_watch_free, gjc_watch_new))
    {
    }

    void set_cancel(const cancel &token)
    {
        gjc_watch_set_cancel(native_handle(), token.native_handle());
    }

    void remove(int64_t tag)
    {
        gjc_watch_remove(native_handle(), tag);
    }

    // For an event loop. When it is readable, call next() with a timeout of zero until that gives false.
    int64_t fd()
    {
        return detail::get<int64_t>(gjc_watch_fd, native_handle());
    }

    // False after the timeout.
    bool next(int64_t &tag, timeout limit = forever)
    {
        return detail::call_unless(GJC_ERR_TIMEOUT, gjc_watch_next, native_handle(), limit.ms(), &tag);
    }
};

} // namespace gjc

#endif
