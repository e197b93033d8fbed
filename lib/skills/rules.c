#include "skills/rules.h"

#include "skills/fold.h"

enum gjc_skill_code gjc_rules_judge(const gjc_plan *plan, const gjc_skill *skill, gjc_buffer *name,
                                    gjc_buffer *scratch)
{
    if (plan->disabled.count == 0 && plan->rule_count == 0)
        return GJC_CODE_COUNT;
    const uint32_t names[] = {skill->name, skill->given_name};
    unsigned asking = 0;
    unsigned satisfied = 0;
    for (size_t at = 0; at < GJC_COUNT(names) && names[at]; at++) {
        const char *text = gjc_skill_at(skill, names[at]);
        gjc_buffer_set_length(name, 0);
        gjc_fold_compose(name, text, strlen(text));
        if (!gjc_buffer_reserve(name, 0) || gjc_map_find(&plan->disabled, name->data))
            return GJC_CODE_DISABLED;
        for (size_t i = 0; i < plan->rule_count; i++) {
            const gjc_plan_rule *rule = &plan->rules[i];
            /* Either name would match a glob that negates the other. */
            if (at > 0 && rule->text[0] == '!')
                continue;
            const bool matches =
                rule->glob && gjc_glob_matches(rule->glob, name->data, name->length, scratch);
            if (rule->kind == GJC_RULE_IGNORE && matches)
                return GJC_CODE_IGNORED;
            if (rule->kind == GJC_RULE_INCLUDE) {
                asking |= 1U << rule->author;
                satisfied |= (unsigned)matches << rule->author;
            }
        }
    }
    return asking == satisfied ? GJC_CODE_COUNT : GJC_CODE_NOT_INCLUDED;
}
