/* What the claims' tests share. The claims are in the directory "c". */
#ifndef GJC_TESTS_OWNERS_H
#define GJC_TESTS_OWNERS_H

#include "support/test.h"

#include <gjc/claim.h>

#define ROWS "c/claims.store/names"
#define LIVENESS_LOCKS "c/claims.store/owners.locks"

/* An identity of another machine, which is uncertain for ever. */
#define STRANGER "gjc1:4321:100:0:4026531836:0:0:0123456789abcdef0123456789abcdef"

gjc_claims *open_claims(void); /* the same handle for the whole test */

char *identity_of(pid_t pid);

gjc_status try_take(const char *name, const char *owner, uint32_t flags);
gjc_status try_transfer(const char *name, int64_t generation, const char *owner, uint32_t flags);
gjc_status try_release(const char *name, int64_t generation, uint32_t flags);

/* Each gives JSON, and the second the name of the status if it fails. */
char *take(const char *name, const char *owner, const char *payload, uint32_t flags);
char *claim_of(const char *name);

/* Each frees what it is given. */
char *claim_json(gjc_claim *claim);
char *report_json(gjc_report *report);

/* Values of a JSON object, by paths with spaces between, and likewise. A missing one is "-". */
char *fields(const char *json, const char *paths);

char *names_of(const char *owner, uint32_t flags);

#endif
