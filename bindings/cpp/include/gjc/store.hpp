// Revisioned JSON records by scope and key.
#ifndef GJC_STORE_HPP
#define GJC_STORE_HPP

#include <gjc/base.hpp>
#include <gjc/store.h>

namespace gjc
{

// False if there is none. Its revision is then GJC_STORE_ABSENT, which a put can expect.
struct record {
    explicit record(const gjc_record *source = nullptr)
        : key(detail::text(gjc_record_key(source))), json(detail::text(gjc_record_value(source))),
          revision(gjc_record_revision(source)), lineage(gjc_record_lineage(source))
    {
    }

    explicit operator bool() const noexcept
    {
        return revision != GJC_STORE_ABSENT;
    }

    std::string key, json;
    int64_t revision, lineage;
};

// Holds its keys' locks until the commit. Without one, nothing changes.
class transaction : public detail::owner<gjc_store_transaction>
{
  public:
    // Chooses the key that the next three methods are about, by its index. At first it is key 0.
    transaction &select(size_t index)
    {
        detail::call(gjc_store_transaction_select, native_handle(), index);
        return *this;
    }

    // As the transaction found it or, after the commit, left it.
    record get() const
    {
        return record(gjc_store_transaction_record(native_handle()));
    }

    void put(const std::string &json)
    {
        detail::call(gjc_store_transaction_put, native_handle(), json.data(), json.size());
    }

    void erase()
    {
        detail::call(gjc_store_transaction_erase, native_handle());
    }

    void commit(uint32_t flags = 0)
    {
        detail::call(gjc_store_transaction_commit, native_handle(), flags);
    }

  private:
    friend class store;
    explicit transaction(detail::owned<gjc_store_transaction> made) : owner(std::move(made))
    {
    }
};

struct record_page {
    std::vector<record> records;
    value damaged;       // with GJC_STORE_SALVAGE
    int64_t next_offset; // -1 on the last page
};

// The keys that a scope had at one moment.
class listing : public detail::owner<gjc_store_listing>
{
  public:
    size_t size() const
    {
        return gjc_store_listing_count(native_handle());
    }

    record_page page_at(int64_t offset, int64_t limit = 0) const
    {
        const std::shared_ptr<const gjc_store_page> found =
            detail::make(gjc_store_page_free, gjc_store_listing_page, native_handle(), offset, limit);
        record_page result{
            {}, value({found, gjc_store_page_damaged(found.get())}), gjc_store_page_next_offset(found.get())};
        for (size_t i = 0; i < gjc_store_page_count(found.get()); i++)
            result.records.emplace_back(gjc_store_page_record(found.get(), i));
        return result;
    }

  private:
    friend class store;
    explicit listing(detail::owned<gjc_store_listing> made) : owner(std::move(made))
    {
    }
};

// A change is on disk when its call returns.
class store : public detail::owner<gjc_store>
{
  public:
    explicit store(const std::string &directory)
        : owner(detail::make(gjc_store_free, gjc_store_open, detail::c_str(directory)))
    {
    }

    void set_cancel(const cancel &token)
    {
        gjc_store_set_cancel(native_handle(), token.native_handle());
    }

    void restrict_list(const std::string &field, int32_t rule)
    {
        detail::call(gjc_store_restrict, native_handle(), detail::c_str(field), rule);
    }

    record get(const std::string &scope, const std::string &key) const
    {
        return record(detail::make_unless(GJC_ERR_NOT_FOUND, gjc_record_free, gjc_store_get, native_handle(),
                                          detail::c_str(scope), detail::c_str(key))
                          .get());
    }

    record put(const std::string &scope, const std::string &key, const std::string &json,
               int64_t expected = GJC_STORE_ANY, timeout limit = forever, uint32_t flags = 0)
    {
        return record(detail::make(gjc_record_free, gjc_store_put, native_handle(), detail::c_str(scope),
                                   detail::c_str(key), json.data(), json.size(), expected, flags, limit.ms())
                          .get());
    }

    // Whether there was a record.
    bool erase(const std::string &scope, const std::string &key, int64_t expected = GJC_STORE_ANY,
               timeout limit = forever, uint32_t flags = 0)
    {
        return detail::get<size_t>(gjc_store_erase, native_handle(), detail::c_str(scope), detail::c_str(key),
                                   expected, flags, limit.ms()) > 0;
    }

    value commit(const std::string &scope, const std::string &changes, timeout limit = forever,
                 uint32_t flags = 0)
    {
        return detail::get_value(gjc_store_commit, native_handle(), detail::c_str(scope), changes.data(),
                                 changes.size(), flags, limit.ms());
    }

    size_t erase_scope(const std::string &scope, timeout limit = forever, uint32_t flags = 0)
    {
        return detail::get<size_t>(gjc_store_erase_scope, native_handle(), detail::c_str(scope), flags,
                                   limit.ms());
    }

    size_t move_scope(const std::string &from, const std::string &to, timeout limit = forever,
                      uint32_t flags = 0)
    {
        return detail::get<size_t>(gjc_store_move_scope, native_handle(), detail::c_str(from),
                                   detail::c_str(to), flags, limit.ms());
    }

    report repair(const std::string &scope, const optional_text &key = nullptr, timeout limit = forever,
                  uint32_t flags = 0)
    {
        return detail::get_report(gjc_store_repair, native_handle(), detail::c_str(scope), key.c_str(), flags,
                                  limit.ms());
    }

    void add_to(watch &target, int64_t tag, const std::string &scope,
                const optional_text &key = nullptr) const
    {
        detail::call(gjc_store_watch, native_handle(), detail::c_str(scope), key.c_str(),
                     target.native_handle(), tag);
    }

    transaction begin(const std::string &scope, const std::string &key, timeout limit = forever)
    {
        return transaction(detail::make(gjc_store_transaction_free, gjc_store_begin, native_handle(),
                                        detail::c_str(scope), detail::c_str(key), limit.ms()));
    }

    // Each pair is a scope and a key.
    transaction begin_all(const std::vector<std::pair<std::string, std::string>> &pairs,
                          timeout limit = forever)
    {
        std::vector<const char *> scope_names, keys;
        for (const auto &pair : pairs) {
            scope_names.push_back(detail::c_str(pair.first));
            keys.push_back(detail::c_str(pair.second));
        }
        return transaction(detail::make(gjc_store_transaction_free, gjc_store_begin_all, native_handle(),
                                        scope_names.data(), keys.data(), keys.size(), limit.ms()));
    }

    listing list(const std::string &scope, const optional_text &after_key = nullptr, uint32_t flags = 0) const
    {
        return listing(detail::make(gjc_store_listing_free, gjc_store_list_after, native_handle(),
                                    detail::c_str(scope), after_key.c_str(), flags));
    }

    value scopes() const
    {
        return detail::get_value(gjc_store_scopes, native_handle());
    }
};

} // namespace gjc

#endif
