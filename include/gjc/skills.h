/* Finding agent skills, which are directories that hold a SKILL.md, and paging through them.
 *
 * gjc_catalog_scan() reads the disk once and gives a catalog. A catalog never changes, so any number of
 * threads may page, query and refresh it at once. gjc_catalog_refresh() makes the next one. A skill is lent
 * by the catalog or page that it came from, and a page stays valid after its catalog is freed. Nothing here
 * writes a file or takes a lock. A setter resolves a relative path at once, and refuses an empty one.
 */
#ifndef GJC_SKILLS_H
#define GJC_SKILLS_H

#include <gjc/base.h>
#include <gjc/value.h>
#include <gjc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_catalog_options gjc_catalog_options;
typedef struct gjc_catalog gjc_catalog;
typedef struct gjc_page gjc_page;
typedef struct gjc_skill gjc_skill;

#define GJC_LAYOUT_GJC 1        /* Gajae Code: .gjc/skills, its settings, plugins and reserved names */
#define GJC_LAYOUT_AGENTS 2     /* .agents/skills */
#define GJC_LAYOUT_CLAUDE 4     /* Claude Code: .claude/skills, and its plugins */
#define GJC_LAYOUT_CODEX 8      /* Codex: .codex/skills, .agents/skills, and its plugins */
#define GJC_LAYOUT_GEMINI 16    /* Gemini CLI */
#define GJC_LAYOUT_OPENCODE 32  /* opencode */
#define GJC_LAYOUT_CURSOR 64    /* Cursor */
#define GJC_LAYOUT_COPILOT 128  /* GitHub Copilot CLI */
#define GJC_LAYOUT_PI 256       /* pi */
#define GJC_LAYOUT_ALL 511      /* all of the above; a later version may have a larger value */
#define GJC_LAYOUT_NESTED 65536 /* also walk the tree below the directory for packages with skills */

#define GJC_VALIDATE_STRICT 1 /* warnings count as errors */

#define GJC_SOURCE_ALL 0
#define GJC_SOURCE_PROJECT 1
#define GJC_SOURCE_USER 2

#define GJC_PROFILE_DETECT 0  /* the default one if the agent directory is in its default place */
#define GJC_PROFILE_DEFAULT 1 /* also has the skills in Gajae Code's own directory under home */
#define GJC_PROFILE_CUSTOM 2

#define GJC_POLICY_NO_SETTINGS 1      /* do not read any agent's settings files */
#define GJC_POLICY_DISABLED 2         /* scan nothing, which leaves the bundled skills */
#define GJC_POLICY_DISTRUST_PROJECT 4 /* do not scan the layouts' project level */
#define GJC_POLICY_DISTRUST_USER 8    /* do not scan their user level */

#define GJC_RULE_INCLUDE 1          /* a glob; if there are any, a name must match one */
#define GJC_RULE_IGNORE 2           /* a glob that drops the names it matches */
#define GJC_RULE_DISABLE 3          /* an exact name to drop */
#define GJC_RULE_CUSTOM_DIRECTORY 4 /* a user-level root of the lowest precedence; it may start with ~ */

/* Makes options that scan as Gajae Code does, from the working directory. Free them with
 * gjc_catalog_options_free(), at any time after the scan. */
GJC_API gjc_status gjc_catalog_options_new(gjc_catalog_options **options, gjc_error **error);

/* The directory in which the search for project skills starts; NULL for the working directory. */
GJC_API gjc_status gjc_catalog_options_set_directory(gjc_catalog_options *options, const char *path,
                                                     gjc_error **error);

/* The user's home; NULL for the environment's. With one, the variables that move any agent's directories and
 * plugins are ignored. */
GJC_API gjc_status gjc_catalog_options_set_home(gjc_catalog_options *options, const char *path,
                                                gjc_error **error);

/* Gajae Code's agent directory; NULL for the usual one. With Gajae Code's layout, one that is set, here or
 * by GJC_CODING_AGENT_DIR, must exist. */
GJC_API gjc_status gjc_catalog_options_set_agent_directory(gjc_catalog_options *options, const char *path,
                                                           gjc_error **error);

/* Which of Gajae Code's profiles that directory is, as a GJC_PROFILE_ value. */
GJC_API gjc_status gjc_catalog_options_set_profile(gjc_catalog_options *options, int32_t profile,
                                                   gjc_error **error);

/* Whose conventions to follow, as GJC_LAYOUT_ bits. Until this is called it is GJC_LAYOUT_GJC, or none if a
 * root was added. */
GJC_API gjc_status gjc_catalog_options_set_layouts(gjc_catalog_options *options, uint32_t layouts,
                                                   gjc_error **error);

/* Limits the scan to one level, with a GJC_SOURCE_ value. */
GJC_API gjc_status gjc_catalog_options_set_source(gjc_catalog_options *options, int32_t source,
                                                  gjc_error **error);

/* Sets the GJC_POLICY_ bits. Like the rules, they narrow what Gajae Code's settings allow and never widen it.
 */
GJC_API gjc_status gjc_catalog_options_set_policy(gjc_catalog_options *options, uint32_t flags,
                                                  gjc_error **error);

/* Adds a rule of a GJC_RULE_ kind to those of the settings. */
GJC_API gjc_status gjc_catalog_options_add_rule(gjc_catalog_options *options, int32_t kind, const char *text,
                                                gjc_error **error);

/* Adds a directory of skills, which takes precedence over later ones and over every layout. `source` is
 * GJC_SOURCE_PROJECT or GJC_SOURCE_USER. With a `depth` of 1 its children are skills; up to 16 allows
 * category folders between. Its symlinks are followed wherever they lead. */
GJC_API gjc_status gjc_catalog_options_add_root(gjc_catalog_options *options, const char *path,
                                                int32_t source, int32_t depth, gjc_error **error);

/* Adds a skill of the host's own, which no rule drops and whose name no file can take. `body` may be NULL.
 * Returns GJC_ERR_LIMIT if the texts together exceed 64 MiB. */
GJC_API gjc_status gjc_catalog_options_add_bundled(gjc_catalog_options *options, const char *name,
                                                   const char *description, const char *body,
                                                   gjc_error **error);

/* Lets up to `count` threads, from 1 to 16 with the caller's, read a large directory. The default is 1. They
 * have ended when the scan returns, and the result does not depend on them. */
GJC_API gjc_status gjc_catalog_options_set_threads(gjc_catalog_options *options, int32_t count,
                                                   gjc_error **error);

/* Lets `cancel` end a scan; NULL detaches it. */
GJC_API void gjc_catalog_options_set_cancel(gjc_catalog_options *options, gjc_cancel *cancel);

/* Frees options. */
GJC_API void gjc_catalog_options_free(gjc_catalog_options *options);

/* Finds the skills; NULL options are the defaults. It blocks for disk I/O only. A skill, root or plugin that
 * cannot be read is a diagnostic and never a failure. Settings that cannot be read are one: GJC_ERR_CORRUPT,
 * GJC_ERR_UNSUPPORTED, GJC_ERR_WRONG_TYPE or GJC_ERR_LIMIT. Also returns GJC_ERR_NOT_FOUND if the directory
 * or an agent directory that was set does not exist, no home is known or settings are a dangling link, and
 * GJC_ERR_CANCELLED. Free *catalog with gjc_catalog_free(). */
GJC_API gjc_status gjc_catalog_scan(const gjc_catalog_options *options, gjc_catalog **catalog,
                                    gjc_error **error);

/* Scans again with the options that made `catalog`, and reads only the skills that changed. `cancel` may be
 * NULL. If nothing changed, *fresh is `catalog` itself. In either case free both with gjc_catalog_free().
 * Blocks and returns as gjc_catalog_scan(). */
GJC_API gjc_status gjc_catalog_refresh(const gjc_catalog *catalog, const gjc_cancel *cancel,
                                       gjc_catalog **fresh, gjc_error **error);

/* Makes `watch` report `tag` whenever a refresh may give another catalog, also for a change since `catalog`
 * was made. One call is enough: the watch follows new skills, roots and plugins by itself, and the catalog
 * may be freed. To do so it refreshes a catalog of its own inside gjc_watch_next(), which blocks for that
 * disk I/O. */
GJC_API gjc_status gjc_catalog_watch(const gjc_catalog *catalog, gjc_watch *watch, int64_t tag,
                                     gjc_error **error);

/* How many skills the catalog has. */
GJC_API size_t gjc_catalog_count(const gjc_catalog *catalog);

/* A skill by its place in the order of names, which is the order of pages. */
GJC_API const gjc_skill *gjc_catalog_skill(const gjc_catalog *catalog, size_t index);

/* Lends the skill of that name, in any letter case. Returns GJC_ERR_NOT_FOUND if there is none, with the
 * diagnostics that may say why in the details: {"diagnostics": [{"code", "path", "reason"}]}. */
GJC_API gjc_status gjc_catalog_find(const gjc_catalog *catalog, const char *name, const gjc_skill **skill,
                                    gjc_error **error);

/* Lends the diagnostics: a code such as "no_description" as the outcome, a path, and a sentence as the
 * reason. Those about what is missing from the catalog come before those about skills that loaded. Past a
 * limit for each code, one with an empty path counts the rest. */
GJC_API const gjc_report *gjc_catalog_diagnostics(const gjc_catalog *catalog);

/* Lends the paths for a host to watch. A directory's outcome is "scanned", "missing" or "skipped", and that
 * of a file of settings or plugins, which may not exist, is "settings". They include each directory that may
 * yet become a skill. Those of the catalog's skills need not be among them: watch each gjc_skill_directory()
 * too, or call gjc_catalog_watch(), which does all this. */
GJC_API const gjc_report *gjc_catalog_roots(const gjc_catalog *catalog);

/* Gives the matches of `query` from `offset` on; a NULL query matches all. A `limit` of 0 is 20, and any
 * other is brought into 1 to 50. A skill matches if one word is its name, or every word is part of its name,
 * description, source or a condition, in any letter case and Unicode composition. Returns GJC_ERR_LIMIT for a
 * query over 4096 bytes. Free *page with gjc_page_free(). */
GJC_API gjc_status gjc_catalog_page(const gjc_catalog *catalog, const char *query, int64_t offset,
                                    int64_t limit, gjc_page **page, gjc_error **error);

/* Frees a catalog. Its pages stay valid. */
GJC_API void gjc_catalog_free(gjc_catalog *catalog);

/* How many skills are on the page. */
GJC_API size_t gjc_page_count(const gjc_page *page);

/* A skill of the page. */
GJC_API const gjc_skill *gjc_page_skill(const gjc_page *page, size_t index);

/* How many skills of the whole catalog match the query. */
GJC_API int64_t gjc_page_matching(const gjc_page *page);

/* The offset of the next page, or -1 on the last. */
GJC_API int64_t gjc_page_next_offset(const gjc_page *page);

/* How many messages the page has: the first ten diagnostics, a count of the rest, and where the page lies. */
GJC_API size_t gjc_page_message_count(const gjc_page *page);

/* One of those messages. It may quote paths and file content, so escape it for a terminal. */
GJC_API const char *gjc_page_message(const gjc_page *page, size_t index);

/* Why nothing matches, or NULL if something does. */
GJC_API const char *gjc_page_notice(const gjc_page *page);

/* The page as Gajae Code prints it: {"candidates", "scanned", "matching", "offset", "nextOffset"?,
 * "diagnostics"}, and then "notice" if there is one. A candidate has "disableModelInvocation" and "agents" as
 * in gjc_skill_to_json(). Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_page_to_json(const gjc_page *page, char **json, gjc_error **error);

/* Frees a page. */
GJC_API void gjc_page_free(gjc_page *page);

/* The skill's name. It may hold any character, so never build a path or a command from it. */
GJC_API const char *gjc_skill_name(const gjc_skill *skill);

/* Its description, untrimmed. */
GJC_API const char *gjc_skill_description(const gjc_skill *skill);

/* "bundled", "project" or "user". */
GJC_API const char *gjc_skill_source(const gjc_skill *skill);

/* The absolute path of its SKILL.md, with symlinks resolved. A bundled skill's starts with "embedded:". */
GJC_API const char *gjc_skill_path(const gjc_skill *skill);

/* The directory that holds that file. */
GJC_API const char *gjc_skill_directory(const gjc_skill *skill);

/* How many conditions say when to use it: the values of globs, use_when, useWhen and conditions. */
GJC_API size_t gjc_skill_condition_count(const gjc_skill *skill);

/* One of those conditions. */
GJC_API const char *gjc_skill_condition(const gjc_skill *skill, size_t index);

/* 1 if it asks with `hide: true` or `disable-model-invocation: true` to be left out of a prompt, else 0. It
 * is listed all the same. */
GJC_API int32_t gjc_skill_is_hidden(const gjc_skill *skill);

/* Its whole frontmatter, as of the scan, as a JSON object whose keys are camel-cased as Gajae Code's are.
 * Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_skill_frontmatter(const gjc_skill *skill, char **json, gjc_error **error);

/* Reads what follows the frontmatter now, byte for byte and with a NUL added; `size` may be NULL. Returns
 * GJC_ERR_MISMATCH if the frontmatter is no longer the catalog's, GJC_ERR_NOT_FOUND, GJC_ERR_WRONG_TYPE,
 * GJC_ERR_REFUSED if a project's file has become a link, and GJC_ERR_LIMIT past 64 MiB. Free *body with
 * gjc_string_free(). */
GJC_API gjc_status gjc_skill_read_body(const gjc_skill *skill, char **body, size_t *size, gjc_error **error);

/* The skill as {"name", "description", "source", "path", "useWhen"?, "disableModelInvocation"?, "agents"?,
 * "directory", "hidden", "frontmatter"}. "agents" names the layouts that load it, unless only Gajae Code's is
 * followed or no layout found it. Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_skill_to_json(const gjc_skill *skill, char **json, gjc_error **error);

/* Checks a skill against the Agent Skills specification. `path` is a SKILL.md, its directory, or a directory
 * to search for skills. `flags` are GJC_VALIDATE_ bits. Gives {"valid", "skills", "errors", "warnings",
 * "problems": [{"path", "line", "rule", "severity", "message"}]}, where line 0 is the whole file. A skill
 * that is invalid or unreadable is a problem, not a failure, and so is a directory with no skill. Returns
 * GJC_ERR_NOT_FOUND if `path` does not exist, and GJC_ERR_LIMIT past 1,000,000 directories. Free *result with
 * gjc_value_free(). */
GJC_API gjc_status gjc_skills_validate(const char *path, uint32_t flags, gjc_value **result,
                                       gjc_error **error);

#ifdef __cplusplus
}
#endif

#endif
