/* The rows for the table of operations that change a file of the user's, or of gjc's. */
#ifndef GJC_TESTS_SHARED_OPERATIONS_H
#define GJC_TESTS_SHARED_OPERATIONS_H

#include "operations.h"

void prepare_block(const char *in);
gjc_status update_block(const char *in, gjc_error **error);
gjc_status take_block_out(const char *in, gjc_error **error);
enum progress look_block_updated(const char *in);
enum progress look_block_gone(const char *in);

void prepare_agent(const char *in);
gjc_status register_session(const char *in, gjc_error **error);
enum progress look_session_registered(const char *in);

void prepare_heartbeats(const char *in);
gjc_status compact_index(const char *in, gjc_error **error);
enum progress look_heartbeat_added(const char *in);

#endif
