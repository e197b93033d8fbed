// Durable queues of messages, which are bytes in a std::string.
#ifndef GJC_MAILBOX_HPP
#define GJC_MAILBOX_HPP

#include <gjc/base.hpp>
#include <gjc/mailbox.h>

namespace gjc
{

// False if none came. Unless it is acknowledged, its destructor puts it back.
class message : public detail::owner<gjc_message>
{
  public:
    explicit operator bool() const noexcept
    {
        return native_handle() != nullptr;
    }

    std::string data() const
    {
        size_t size = 0;
        const void *bytes = gjc_message_read(native_handle(), &size, nullptr, nullptr);
        return bytes ? std::string(static_cast<const char *>(bytes), size) : std::string();
    }

    int64_t sequence() const noexcept
    {
        int64_t number = 0;
        gjc_message_read(native_handle(), nullptr, &number, nullptr);
        return number;
    }

    // How often it has been delivered, including this time.
    int64_t deliveries() const noexcept
    {
        int64_t count = 0;
        gjc_message_read(native_handle(), nullptr, nullptr, &count);
        return count;
    }

    void acknowledge()
    {
        detail::call(gjc_message_acknowledge, native_handle());
    }

  private:
    friend class mailbox;
    explicit message(detail::owned<gjc_message> made) : owner(std::move(made))
    {
    }
};

class mailbox : public detail::owner<gjc_mailbox>
{
  public:
    mailbox(const std::string &directory, const std::string &name)
        : owner(
              detail::make(gjc_mailbox_free, gjc_mailbox_open, detail::c_str(directory), detail::c_str(name)))
    {
    }

    static value list(const std::string &directory)
    {
        return detail::get_value(gjc_mailbox_list, detail::c_str(directory));
    }

    void set_cancel(const cancel &token)
    {
        gjc_mailbox_set_cancel(native_handle(), token.native_handle());
    }

    void configure(int64_t most_messages, int64_t most_bytes, uint32_t flags = 0, timeout limit = forever)
    {
        detail::call(gjc_mailbox_configure, native_handle(), most_messages, most_bytes, flags, limit.ms());
    }

    // Gives the sequence number once the message is on disk.
    int64_t send(const std::string &data, timeout limit = forever, const optional_text &once_key = nullptr,
                 uint32_t flags = 0)
    {
        return detail::get<int64_t>(gjc_mailbox_send, native_handle(), data.data(), data.size(),
                                    once_key.c_str(), flags, limit.ms());
    }

    message receive(timeout limit = forever)
    {
        return message(detail::make_unless(GJC_ERR_TIMEOUT, gjc_message_free, gjc_mailbox_receive,
                                           native_handle(), limit.ms()));
    }

    void add_to(watch &target, int64_t tag) const
    {
        detail::call(gjc_mailbox_watch, native_handle(), target.native_handle(), tag);
    }

    void retire(timeout limit = forever)
    {
        detail::call(gjc_mailbox_retire, native_handle(), limit.ms());
    }
};

} // namespace gjc

#endif
