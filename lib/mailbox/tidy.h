/* Dropping what is acknowledged, and setting aside what is damaged. */
#ifndef GJC_MAILBOX_TIDY_H
#define GJC_MAILBOX_TIDY_H

#include "mailbox/walk.h"

/* Links over acknowledged messages and removes their segments, unless another process is doing so. With
 * `reports_damage` it also links over the first gap, and gives GJC_ERR_CORRUPT for it. */
gjc_status gjc_log_tidy(gjc_mailbox *mailbox, bool reports_damage, gjc_error **error);

/* Messages that cannot be read: those from `from` to before `to`. */
typedef struct gjc_log_damage {
    gjc_log_position from;
    gjc_log_position to;
    char saved_name[32]; /* "" if their segment is gone */
} gjc_log_damage;

/* Copies their bytes to a file of their own. Do so before dropping them, and report them afterwards. */
gjc_status gjc_log_save_damage(gjc_log_reader *reader, gjc_log_damage *damage, gjc_error **error);
gjc_status gjc_log_report_damage(const gjc_mailbox *mailbox, const gjc_log_damage *damage, gjc_error **error);

#endif
