// Claims: a name that one process owns.
#ifndef GJC_CLAIM_HPP
#define GJC_CLAIM_HPP

#include <gjc/claim.h>
#include <gjc/process.hpp>

namespace gjc
{

enum class claim_outcome {
    none = 0, // no take or transfer gave this snapshot
    is_new = GJC_CLAIM_NEW,
    resumed = GJC_CLAIM_RESUMED,
    recovered = GJC_CLAIM_RECOVERED,
    transferred = GJC_CLAIM_TRANSFERRED,
};

// A snapshot, which is false if there is no claim. Its destructor releases nothing. Keep that of an
// unconfirmed take while you make its resource.
class claim
{
  public:
    explicit claim(std::shared_ptr<const gjc_claim> source = nullptr)
        : name(detail::text(gjc_claim_name(source.get()))),
          owner(detail::text(gjc_claim_owner(source.get()))),
          payload(detail::text(gjc_claim_payload(source.get()))),
          token(detail::text(gjc_claim_token(source.get()))),
          release_reason(detail::text(gjc_claim_release_reason(source.get()))),
          generation(gjc_claim_generation(source.get())), pid(gjc_claim_pid(source.get())),
          heartbeat_ms(gjc_claim_heartbeat_ms(source.get())), flags(gjc_claim_flags(source.get())),
          outcome(static_cast<claim_outcome>(gjc_claim_outcome(source.get()))),
          owner_verdict(detail::judge(gjc_claim_verdict, source.get())), handle(std::move(source))
    {
    }

    // The name and generation in a token.
    static std::pair<std::string, int64_t> parse_token(const std::string &word)
    {
        char *found = nullptr;
        const int64_t number = detail::get<int64_t>(gjc_claim_parse_token, detail::c_str(word), &found);
        return {detail::owned<char>(found, gjc_string_free).get(), number};
    }

    explicit operator bool() const noexcept
    {
        return handle != nullptr;
    }

    // The generation that a take or transfer replaced, whose resource may need cleaning up.
    claim previous() const
    {
        return claim({handle, gjc_claim_previous(handle.get())});
    }

    const gjc_claim *native_handle() const noexcept
    {
        return handle.get();
    }

    std::string name, owner, payload, token, release_reason;
    int64_t generation, pid, heartbeat_ms;
    uint32_t flags;
    claim_outcome outcome;
    verdict owner_verdict;

  private:
    std::shared_ptr<const gjc_claim> handle;
};

struct claim_list {
    std::vector<claim> claims;
    value damaged; // with GJC_CLAIM_SALVAGE
};

// A claim is on disk, and outlives this object. An owner is an identity, or nullptr for this process.
class claims : public detail::owner<gjc_claims>
{
  public:
    explicit claims(const std::string &directory)
        : owner(detail::make(gjc_claims_free, gjc_claims_open, detail::c_str(directory)))
    {
    }

    void set_cancel(const cancel &token)
    {
        gjc_claims_set_cancel(native_handle(), token.native_handle());
    }

    claim take(const std::string &name, uint32_t flags = 0, timeout limit = forever,
               const optional_text &payload = nullptr, const optional_text &taker = nullptr)
    {
        return from(GJC_OK, gjc_claims_take, detail::c_str(name), taker.c_str(), payload.c_str(),
                    payload.size(), flags, limit.ms());
    }

    claim transfer(const std::string &name, int64_t generation, const optional_text &taker,
                   uint32_t flags = 0, timeout limit = forever)
    {
        return from(GJC_OK, gjc_claims_transfer, detail::c_str(name), generation, taker.c_str(), flags,
                    limit.ms());
    }

    claim get(const std::string &name) const
    {
        return from(GJC_ERR_NOT_FOUND, gjc_claims_get, detail::c_str(name));
    }

    claim check(const std::string &name, int64_t generation) const
    {
        return from(GJC_OK, gjc_claims_check, detail::c_str(name), generation);
    }

    claim find_inherited(int64_t pid = 0, const optional_text &prefix = nullptr) const
    {
        return from(GJC_ERR_NOT_FOUND, gjc_claims_find_inherited, pid, prefix.c_str());
    }

    void confirm(const std::string &name, int64_t generation, timeout limit = forever)
    {
        detail::call(gjc_claims_confirm, native_handle(), detail::c_str(name), generation, limit.ms());
    }

    void update(const std::string &name, int64_t generation, const std::string &payload,
                timeout limit = forever)
    {
        detail::call(gjc_claims_update, native_handle(), detail::c_str(name), generation, payload.data(),
                     payload.size(), limit.ms());
    }

    void heartbeat(const std::string &name, int64_t generation, timeout limit = forever)
    {
        detail::call(gjc_claims_heartbeat, native_handle(), detail::c_str(name), generation, limit.ms());
    }

    void release(const std::string &name, int64_t generation, const optional_text &reason = nullptr,
                 uint32_t flags = 0, timeout limit = forever)
    {
        detail::call(gjc_claims_release, native_handle(), detail::c_str(name), generation, reason.c_str(),
                     flags, limit.ms());
    }

    // The claims of one identity or, for nullptr, of everyone.
    claim_list list(const optional_text &whose = nullptr, uint32_t flags = 0) const
    {
        const std::shared_ptr<const gjc_claim_list> found =
            detail::make(gjc_claim_list_free, gjc_claims_list, native_handle(), whose.c_str(), flags);
        claim_list result;
        for (size_t i = 0; i < gjc_claim_list_count(found.get()); i++)
            result.claims.emplace_back(
                std::shared_ptr<const gjc_claim>(found, gjc_claim_list_claim(found.get(), i)));
        if (flags & GJC_CLAIM_SALVAGE)
            result.damaged = value::parse(detail::get_text(gjc_claim_list_to_json, found.get()))["damaged"];
        return result;
    }

    report sweep(uint32_t flags = 0, timeout limit = forever)
    {
        return detail::get_report(gjc_claims_sweep, native_handle(), flags, limit.ms());
    }

    report repair(const optional_text &name = nullptr, timeout limit = forever)
    {
        return detail::get_report(gjc_claims_repair, native_handle(), name.c_str(), limit.ms());
    }

    void add_to(watch &target, int64_t tag, const optional_text &name = nullptr) const
    {
        detail::call(gjc_claims_watch, native_handle(), name.c_str(), target.native_handle(), tag);
    }

  private:
    template <class Function, class... Arguments>
    claim from(gjc_status usual, Function function, Arguments... arguments) const
    {
        return claim(detail::make_unless(usual, gjc_claim_free, function, native_handle(), arguments...));
    }
};

} // namespace gjc

#endif
