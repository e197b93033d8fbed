/* What one agent makes of a file. A scan reads it once for all of them, in gjc's way. */
#ifndef GJC_SKILLS_CONVENTIONS_H
#define GJC_SKILLS_CONVENTIONS_H

#include "skills/plan.h"
#include "skills/scanned_directory.h"

/* Whether the root's agent loads a file that the scan skipped for want of a description. */
bool gjc_root_needs_no_description(const gjc_plan_root *root, const gjc_skill *record);

/* Gives a child's record as the root's agent reads it: the same one, or a new one in `copies`. NULL when
 * memory runs out. */
const gjc_skill *gjc_root_reading(const gjc_plan_root *root, const gjc_scanned_directory *scanned,
                                  const gjc_child *child, gjc_arena *copies);

/* Whether the settings of the root's agent turn a skill off. */
bool gjc_root_turns_off(const gjc_plan *plan, const gjc_plan_root *root, const gjc_skill *skill,
                        gjc_buffer *scratch);

#endif
