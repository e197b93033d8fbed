// Files: identities, durable writes, confined reads, trees and batches. Content is bytes in a std::string.
#ifndef GJC_FILE_HPP
#define GJC_FILE_HPP

#include <gjc/base.hpp>
#include <gjc/batch.h>

namespace gjc
{

inline void replace_file(const std::string &path, const std::string &data, uint32_t mode = 0,
                         uint32_t flags = 0)
{
    detail::call(gjc_file_replace, detail::c_str(path), data.data(), data.size(), mode, flags);
}

inline void replace_file_from(const std::string &path, const std::string &source, uint32_t flags = 0)
{
    detail::call(gjc_file_replace_from, detail::c_str(path), detail::c_str(source), flags);
}

inline void publish_file(const std::string &path, const std::string &data, uint32_t mode = 0,
                         uint32_t flags = 0)
{
    detail::call(gjc_file_publish, detail::c_str(path), data.data(), data.size(), mode, flags);
}

inline void publish_file_from(const std::string &path, const std::string &source, uint32_t flags = 0)
{
    detail::call(gjc_file_publish_from, detail::c_str(path), detail::c_str(source), flags);
}

inline report sweep_files(const std::string &directory, uint32_t flags = 0)
{
    return detail::get_report(gjc_file_sweep, detail::c_str(directory), flags);
}

// The file that a path named at one moment. Acts with it throw GJC_ERR_MISMATCH if the path has come to mean
// another.
class file_identity : public detail::owner<gjc_file_identity>
{
  public:
    explicit file_identity(const std::string &path, uint32_t flags = 0)
        : owner(detail::make(gjc_file_identity_free, gjc_file_identify, detail::c_str(path), flags))
    {
    }

    static file_identity from_json(const std::string &json)
    {
        return file_identity(
            detail::make(gjc_file_identity_free, gjc_file_identity_from_json, json.data(), json.size()));
    }

    std::string to_json() const
    {
        return detail::get_text(gjc_file_identity_to_json, native_handle());
    }

    std::string sha256() const
    {
        return detail::text(gjc_file_identity_sha256(native_handle()));
    }

    uint64_t size() const
    {
        return gjc_file_identity_size(native_handle());
    }

    // The GJC_FIELD_ bits in which the two differ.
    uint32_t compare(const file_identity &other) const
    {
        return gjc_file_identity_compare(native_handle(), other.native_handle());
    }

    void verify(const std::string &path) const
    {
        detail::call(gjc_file_verify, detail::c_str(path), native_handle());
    }

    void unlink(const std::string &path, uint32_t flags = 0) const
    {
        detail::call(gjc_file_unlink, detail::c_str(path), native_handle(), flags);
    }

    void detach(const std::string &path, const std::string &aside, uint32_t flags = 0) const
    {
        detail::call(gjc_file_detach, detail::c_str(path), native_handle(), detail::c_str(aside), flags);
    }

    void restore(const std::string &path, const std::string &aside, uint32_t flags = 0) const
    {
        detail::call(gjc_file_restore, detail::c_str(path), native_handle(), detail::c_str(aside), flags);
    }

  private:
    friend class root;
    explicit file_identity(detail::owned<gjc_file_identity> made) : owner(std::move(made))
    {
    }
};

// A directory to read beneath. Threads may share one.
class root : public detail::owner<gjc_root>
{
  public:
    explicit root(const std::string &path)
        : owner(detail::make(gjc_root_free, gjc_root_open, detail::c_str(path)))
    {
    }

    std::string read(const std::string &relative, size_t limit, uint32_t flags = 0) const
    {
        return read_into(relative, limit, flags, nullptr);
    }

    std::pair<std::string, file_identity> read_identified(const std::string &relative, size_t limit,
                                                          uint32_t flags = 0) const
    {
        detail::owned<gjc_file_identity> identity(nullptr, gjc_file_identity_free);
        std::string data = read_into(relative, limit, flags, &identity);
        return {std::move(data), file_identity(std::move(identity))};
    }

  private:
    std::string read_into(const std::string &relative, size_t limit, uint32_t flags,
                          detail::owned<gjc_file_identity> *identity) const
    {
        char *data = nullptr;
        size_t size = 0;
        gjc_file_identity *found = nullptr;
        detail::call(gjc_root_read, native_handle(), detail::c_str(relative), limit, flags, &data, &size,
                     identity ? &found : nullptr);
        if (identity)
            identity->reset(found);
        return {detail::owned<char>(data, gjc_string_free).get(), size};
    }
};

// A snapshot of a directory and all beneath it.
class tree : public detail::owner<gjc_tree>
{
  public:
    explicit tree(const std::string &path, uint32_t flags = 0)
        : owner(detail::make(gjc_tree_free, gjc_tree_snapshot, detail::c_str(path), flags))
    {
    }

    static tree from_json(const std::string &json)
    {
        return tree(detail::make(gjc_tree_free, gjc_tree_from_json, json.data(), json.size()));
    }

    std::string to_json() const
    {
        return detail::get_text(gjc_tree_to_json, native_handle());
    }

    report compare(const std::string &path, uint32_t flags = 0) const
    {
        return detail::get_report(gjc_tree_compare, detail::c_str(path), native_handle(), flags);
    }

    report remove(const std::string &path, uint32_t flags = 0) const
    {
        return detail::get_report(gjc_tree_remove, detail::c_str(path), native_handle(), flags);
    }

  private:
    explicit tree(detail::owned<gjc_tree> made) : owner(std::move(made))
    {
    }
};

// Changes to several files beneath one directory, all or none. Without a commit, nothing changes.
class batch : public detail::owner<gjc_batch>
{
  public:
    static batch begin(const std::string &directory, timeout limit = forever, const cancel &token = nullptr)
    {
        gjc_batch *raw = nullptr;
        auto found = detail::make(gjc_value_free, gjc_batch_begin, detail::c_str(directory), limit.ms(),
                                  token.native_handle(), &raw);
        batch begun(detail::owned<gjc_batch>(raw, gjc_batch_free));
        begun.interrupted = value(std::move(found));
        return begun;
    }

    // A batch of one file, to be written with append().
    static batch begin_file(const std::string &path, uint32_t mode = 0, uint32_t flags = 0)
    {
        return batch(detail::make(gjc_batch_free, gjc_batch_begin_file, detail::c_str(path), mode, flags));
    }

    // What begin() did about an interrupted batch, or nothing.
    const value &recovered() const noexcept
    {
        return interrupted;
    }

    void put(const std::string &name, const std::string &data, uint32_t mode = 0,
             const file_identity *expected = nullptr, uint32_t flags = 0)
    {
        detail::call(gjc_batch_put, native_handle(), detail::c_str(name), data.data(), data.size(), mode,
                     expected ? expected->native_handle() : nullptr, flags);
    }

    void append(const std::string &data)
    {
        detail::call(gjc_batch_append, native_handle(), data.data(), data.size());
    }

    void remove(const std::string &name, const file_identity *expected = nullptr, uint32_t flags = 0)
    {
        detail::call(gjc_batch_remove, native_handle(), detail::c_str(name),
                     expected ? expected->native_handle() : nullptr, flags);
    }

    void commit()
    {
        detail::call(gjc_batch_commit, native_handle());
    }

  private:
    explicit batch(detail::owned<gjc_batch> made) : owner(std::move(made))
    {
    }

    value interrupted;
};

} // namespace gjc

#endif
