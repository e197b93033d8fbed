// Finding agent skills, and paging through them.
#ifndef GJC_SKILLS_HPP
#define GJC_SKILLS_HPP

#include <gjc/base.hpp>
#include <gjc/skills.h>

namespace gjc
{

// It stays valid after the catalog or page that it came from is gone.
class skill
{
  public:
    explicit skill(std::shared_ptr<const gjc_skill> lent)
        : name(gjc_skill_name(lent.get())), description(gjc_skill_description(lent.get())),
          source(gjc_skill_source(lent.get())), path(gjc_skill_path(lent.get())),
          directory(detail::text(gjc_skill_directory(lent.get()))),
          conditions(detail::texts(lent.get(), gjc_skill_condition_count, gjc_skill_condition)),
          hidden(gjc_skill_is_hidden(lent.get()) != 0), handle(std::move(lent))
    {
    }

    value frontmatter() const
    {
        return value::parse(detail::get_text(gjc_skill_frontmatter, handle.get()));
    }

    std::string read_body() const
    {
        char *body = nullptr;
        const size_t size = detail::get<size_t>(gjc_skill_read_body, handle.get(), &body);
        return {detail::owned<char>(body, gjc_string_free).get(), size};
    }

    std::string name, description, source, path, directory;
    std::vector<std::string> conditions;
    bool hidden;

  private:
    std::shared_ptr<const gjc_skill> handle;
};

struct page {
    std::vector<skill> skills;
    std::vector<std::string> messages; // among them, why a skill was left out
    int64_t matching;
    int64_t next_offset; // -1 on the last page
    std::string notice;  // why nothing matches
};

// The defaults scan as Gajae Code does, from the working directory.
class catalog_options : public detail::owner<gjc_catalog_options>
{
  public:
    catalog_options() : owner(detail::make(gjc_catalog_options_free, gjc_catalog_options_new))
    {
    }

    catalog_options &directory(const std::string &path)
    {
        return set(gjc_catalog_options_set_directory, detail::c_str(path));
    }

    catalog_options &home(const std::string &path)
    {
        return set(gjc_catalog_options_set_home, detail::c_str(path));
    }

    catalog_options &agent_directory(const std::string &path)
    {
        return set(gjc_catalog_options_set_agent_directory, detail::c_str(path));
    }

    catalog_options &profile(int32_t which)
    {
        return set(gjc_catalog_options_set_profile, which);
    }

    catalog_options &layouts(uint32_t bits)
    {
        return set(gjc_catalog_options_set_layouts, bits);
    }

    catalog_options &source(int32_t level)
    {
        return set(gjc_catalog_options_set_source, level);
    }

    catalog_options &policy(uint32_t flags)
    {
        return set(gjc_catalog_options_set_policy, flags);
    }

    catalog_options &threads(int32_t count)
    {
        return set(gjc_catalog_options_set_threads, count);
    }

    catalog_options &add_rule(int32_t kind, const std::string &text)
    {
        return set(gjc_catalog_options_add_rule, kind, detail::c_str(text));
    }

    catalog_options &add_root(const std::string &path, int32_t level = GJC_SOURCE_USER, int32_t depth = 1)
    {
        return set(gjc_catalog_options_add_root, detail::c_str(path), level, depth);
    }

    catalog_options &add_bundled(const std::string &name, const std::string &description,
                                 const optional_text &body = nullptr)
    {
        return set(gjc_catalog_options_add_bundled, detail::c_str(name), detail::c_str(description),
                   body.c_str());
    }

    catalog_options &set_cancel(const cancel &token)
    {
        gjc_catalog_options_set_cancel(native_handle(), token.native_handle());
        return *this;
    }

  private:
    template <class Function, class... Arguments>
    catalog_options &set(Function function, Arguments... arguments)
    {
        detail::call(function, native_handle(), arguments...);
        return *this;
    }
};

// The skills that one scan found. Copies and threads share it, but refresh() changes its own object.
class catalog
{
  public:
    // Scans these roots or, with none, Gajae Code's locations.
    explicit catalog(const std::vector<std::string> &roots = {})
    {
        catalog_options options;
        for (const std::string &path : roots)
            options.add_root(path);
        *this = scan(options);
    }

    static catalog scan(const catalog_options &options)
    {
        return {detail::make(gjc_catalog_free, gjc_catalog_scan, options.native_handle()), nullptr};
    }

    // Scans again, and says whether anything changed.
    bool refresh(const cancel &token = nullptr)
    {
        const auto old = handle;
        handle = detail::make(gjc_catalog_free, gjc_catalog_refresh, old.get(), token.native_handle());
        return handle != old;
    }

    void add_to(watch &target, int64_t tag) const
    {
        detail::call(gjc_catalog_watch, handle.get(), target.native_handle(), tag);
    }

    std::vector<skill> skills() const
    {
        return lend(handle, gjc_catalog_count, gjc_catalog_skill);
    }

    // Throws GJC_ERR_NOT_FOUND, whose details may say why.
    skill find(const std::string &name) const
    {
        return skill(
            {handle, detail::get<const gjc_skill *>(gjc_catalog_find, handle.get(), detail::c_str(name))});
    }

    report diagnostics() const
    {
        return detail::copy(gjc_catalog_diagnostics(handle.get()));
    }

    page page_at(int64_t offset, int64_t limit = 0, const std::string &query = "") const
    {
        const std::shared_ptr<const gjc_page> found =
            detail::make(gjc_page_free, gjc_catalog_page, handle.get(), detail::c_str(query), offset, limit);
        return {lend(found, gjc_page_count, gjc_page_skill),
                detail::texts(found.get(), gjc_page_message_count, gjc_page_message),
                gjc_page_matching(found.get()), gjc_page_next_offset(found.get()),
                detail::text(gjc_page_notice(found.get()))};
    }

    const gjc_catalog *native_handle() const noexcept
    {
        return handle.get();
    }

  private:
    // The second parameter keeps catalog({"skills"}) from being ambiguous.
    catalog(std::shared_ptr<const gjc_catalog> made, std::nullptr_t) : handle(std::move(made))
    {
    }

    template <class T>
    static std::vector<skill> lend(const std::shared_ptr<const T> &lender, size_t (*count)(const T *),
                                   const gjc_skill *(*item)(const T *, size_t))
    {
        std::vector<skill> all;
        for (size_t i = 0; i < count(lender.get()); i++)
            all.emplace_back(std::shared_ptr<const gjc_skill>(lender, item(lender.get(), i)));
        return all;
    }

    std::shared_ptr<const gjc_catalog> handle;
};

inline value validate_skills(const std::string &path, uint32_t flags = 0)
{
    return detail::get_value(gjc_skills_validate, detail::c_str(path), flags);
}

} // namespace gjc

#endif
