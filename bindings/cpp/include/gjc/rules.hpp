// Sets of texts in a store, whose copies can be merged. Each function gives the set as <gjc/rules.h>
// describes.
#ifndef GJC_RULES_HPP
#define GJC_RULES_HPP

#include <gjc/rules.h>
#include <gjc/store.hpp>

namespace gjc
{

inline value get_rules(const store &records, const std::string &scope, const std::string &key)
{
    return detail::get_value(gjc_rules_get, records.native_handle(), detail::c_str(scope),
                             detail::c_str(key));
}

// `change` is a GJC_RULES_ constant.
inline value change_rules(store &records, const std::string &scope, const std::string &key, int32_t change,
                          const std::string &text, timeout limit = forever)
{
    return detail::get_value(gjc_rules_change, records.native_handle(), detail::c_str(scope),
                             detail::c_str(key), change, detail::c_str(text), limit.ms());
}

inline value drop_tombstones(store &records, const std::string &scope, const std::string &key,
                             std::chrono::milliseconds age, timeout limit = forever)
{
    return detail::get_value(gjc_rules_drop_tombstones, records.native_handle(), detail::c_str(scope),
                             detail::c_str(key), age.count(), limit.ms());
}

} // namespace gjc

#endif
