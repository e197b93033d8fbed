/* Bundles and registries for the tests. The project is the working directory, and the home is "home". */
#ifndef GJC_TESTS_REGISTRY_PLUGINS_H
#define GJC_TESTS_REGISTRY_PLUGINS_H

#include "support/replaying.h"
#include "support/test.h"

#include <gjc/registry.h>

#define ROOT ".gjc/gjc-plugins"
#define REGISTRY ROOT "/registry.json"
#define LOCK ROOT "/registry.lock"
#define USER_ROOT "home/.gjc/agent/gjc-plugins"

/* Points the environment at "home". Every test that reaches a registry calls it first. */
void set_up(void);

/* Turns single quotes into double ones, so that JSON reads well in C. */
char *quoted(const char *json);

/* `members` follow the version, with single quotes; they may be empty. */
void write_manifest(const char *directory, const char *name, const char *members);

/* A bundle with the tool `tool` in t/main.js, which holds `code`. */
void write_bundle(const char *directory, const char *name, const char *tool, const char *code);

/* The worked examples "tide" and "reef". */
void write_tide(const char *directory);
void write_reef(const char *directory);

void write_subskill(const char *path, const char *parent, const char *phase, const char *argument,
                    const char *more);

/* A valid entry with no files, as compact JSON. */
char *bare_entry(const char *name, const char *directory);
void write_registry(const char *entries);

char *replaced(const char *whole, const char *part,
               const char *replacement); /* the first, which must exist */

gjc_registry_transaction *begin(int32_t scope);
char *commit(gjc_registry_transaction *transaction); /* frees it, and gives the report's JSON */

/* One change to the project's registry, from begin to free. `report` may be NULL. */
typedef gjc_status change(gjc_registry_transaction *transaction, const char *operand, gjc_error **error);
gjc_status transact(change *action, const char *operand, char **report, gjc_error **error);
gjc_status put(gjc_registry_transaction *transaction, const char *json, gjc_error **error);
gjc_status disable(gjc_registry_transaction *transaction, const char *name, gjc_error **error);
gjc_status enable(gjc_registry_transaction *transaction, const char *name, gjc_error **error);

/* These must succeed, and give the report's JSON. */
char *add(const char *directory);
char *uninstall(const char *name);

char *read_json(int32_t mode); /* of the project's scope */

/* Such as "a b(off) c[missing_file]". */
char *summary(int32_t scope, int32_t mode);

/* Every file beneath a directory, with its content. */
char *tree_of(const char *directory);

#endif
