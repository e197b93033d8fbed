/* Applying the caller's rules and those of gjc's settings to a skill. */
#ifndef GJC_SKILLS_RULES_H
#define GJC_SKILLS_RULES_H

#include "skills/plan.h"
#include "skills/record.h"

/* The code of the rule that drops a skill, or GJC_CODE_COUNT. A rule may use either name of one that an agent
 * has renamed. If memory runs out, one of the buffers has failed. */
enum gjc_skill_code gjc_rules_judge(const gjc_plan *plan, const gjc_skill *skill, gjc_buffer *name,
                                    gjc_buffer *scratch);

#endif
