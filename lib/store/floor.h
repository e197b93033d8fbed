/* A scope's floor: counts at least as high as those of every key that was erased from it. A new key starts
 * above them, so an erased one needs no file.
 *
 * The floor is the name of the one file in a directory of its own. Renaming it fails if somebody else has
 * renamed it first, so raising it needs no lock, and no writer waits for another key's. */
#ifndef GJC_STORE_FLOOR_H
#define GJC_STORE_FLOOR_H

#include "store/record.h"

#define GJC_STORE_FLOOR ".floor"

/* Gives the scope a durable floor, of `counts` if it has none. The caller syncs the scope's directory. */
gjc_status gjc_floor_create(const char *scope_path, gjc_store_counts counts, gjc_error **error);

/* A missing floor is GJC_ERR_CORRUPT. */
gjc_status gjc_floor_read(const char *scope_path, gjc_store_counts *counts, gjc_error **error);

/* Makes the floor at least `counts`, durably. */
gjc_status gjc_floor_raise(const char *scope_path, gjc_store_counts counts, gjc_error **error);

#endif
