// Made by bindings/generate from include/gjc. Do not edit.
//! Finding agent skills, which are directories that hold a SKILL.md, and paging through them.
//!
//! gjc_catalog_scan() reads the disk once and gives a catalog. A catalog never changes, so any number of
//! threads may page, query and refresh it at once. gjc_catalog_refresh() makes the next one. A skill is lent
//! by the catalog or page that it came from, and a page stays valid after its catalog is freed. Nothing here
//! writes a file or takes a lock. A setter resolves a relative path at once, and refuses an empty one.
use crate::*;

/// Gajae Code: .gjc/skills, its settings, plugins and reserved names
pub const GJC_LAYOUT_GJC: i32 = 1;
/// .agents/skills
pub const GJC_LAYOUT_AGENTS: i32 = 2;
/// Claude Code: .claude/skills, and its plugins
pub const GJC_LAYOUT_CLAUDE: i32 = 4;
/// Codex: .codex/skills, .agents/skills, and its plugins
pub const GJC_LAYOUT_CODEX: i32 = 8;
/// Gemini CLI
pub const GJC_LAYOUT_GEMINI: i32 = 16;
/// opencode
pub const GJC_LAYOUT_OPENCODE: i32 = 32;
/// Cursor
pub const GJC_LAYOUT_CURSOR: i32 = 64;
/// GitHub Copilot CLI
pub const GJC_LAYOUT_COPILOT: i32 = 128;
/// pi
pub const GJC_LAYOUT_PI: i32 = 256;
/// all of the above; a later version may have a larger value
pub const GJC_LAYOUT_ALL: i32 = 511;
/// also walk the tree below the directory for packages with skills
pub const GJC_LAYOUT_NESTED: i32 = 65536;
/// warnings count as errors
pub const GJC_VALIDATE_STRICT: i32 = 1;
pub const GJC_SOURCE_ALL: i32 = 0;
pub const GJC_SOURCE_PROJECT: i32 = 1;
pub const GJC_SOURCE_USER: i32 = 2;
/// the default one if the agent directory is in its default place
pub const GJC_PROFILE_DETECT: i32 = 0;
/// also has the skills in Gajae Code's own directory under home
pub const GJC_PROFILE_DEFAULT: i32 = 1;
pub const GJC_PROFILE_CUSTOM: i32 = 2;
/// do not read any agent's settings files
pub const GJC_POLICY_NO_SETTINGS: i32 = 1;
/// scan nothing, which leaves the bundled skills
pub const GJC_POLICY_DISABLED: i32 = 2;
/// do not scan the layouts' project level
pub const GJC_POLICY_DISTRUST_PROJECT: i32 = 4;
/// do not scan their user level
pub const GJC_POLICY_DISTRUST_USER: i32 = 8;
/// a glob; if there are any, a name must match one
pub const GJC_RULE_INCLUDE: i32 = 1;
/// a glob that drops the names it matches
pub const GJC_RULE_IGNORE: i32 = 2;
/// an exact name to drop
pub const GJC_RULE_DISABLE: i32 = 3;
/// a user-level root of the lowest precedence; it may start with ~
pub const GJC_RULE_CUSTOM_DIRECTORY: i32 = 4;

#[repr(C)]
#[derive(Debug)]
pub struct gjc_catalog_options([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_catalog([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_page([u8; 0], Opaque);

#[repr(C)]
#[derive(Debug)]
pub struct gjc_skill([u8; 0], Opaque);

extern "C" {
    /// Makes options that scan as Gajae Code does, from the working directory. Free them with
    /// gjc_catalog_options_free(), at any time after the scan.
    pub fn gjc_catalog_options_new(r#options: *mut *mut gjc_catalog_options, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The directory in which the search for project skills starts; NULL for the working directory.
    pub fn gjc_catalog_options_set_directory(r#options: *mut gjc_catalog_options, r#path: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The user's home; NULL for the environment's. With one, the variables that move any agent's directories and
    /// plugins are ignored.
    pub fn gjc_catalog_options_set_home(r#options: *mut gjc_catalog_options, r#path: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Gajae Code's agent directory; NULL for the usual one. With Gajae Code's layout, one that is set, here or
    /// by GJC_CODING_AGENT_DIR, must exist.
    pub fn gjc_catalog_options_set_agent_directory(r#options: *mut gjc_catalog_options, r#path: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Which of Gajae Code's profiles that directory is, as a GJC_PROFILE_ value.
    pub fn gjc_catalog_options_set_profile(r#options: *mut gjc_catalog_options, r#profile: i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Whose conventions to follow, as GJC_LAYOUT_ bits. Until this is called it is GJC_LAYOUT_GJC, or none if a
    /// root was added.
    pub fn gjc_catalog_options_set_layouts(r#options: *mut gjc_catalog_options, r#layouts: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Limits the scan to one level, with a GJC_SOURCE_ value.
    pub fn gjc_catalog_options_set_source(r#options: *mut gjc_catalog_options, r#source: i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Sets the GJC_POLICY_ bits. Like the rules, they narrow what Gajae Code's settings allow and never widen it.
    pub fn gjc_catalog_options_set_policy(r#options: *mut gjc_catalog_options, r#flags: u32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds a rule of a GJC_RULE_ kind to those of the settings.
    pub fn gjc_catalog_options_add_rule(r#options: *mut gjc_catalog_options, r#kind: i32, r#text: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds a directory of skills, which takes precedence over later ones and over every layout. `source` is
    /// GJC_SOURCE_PROJECT or GJC_SOURCE_USER. With a `depth` of 1 its children are skills; up to 16 allows
    /// category folders between. Its symlinks are followed wherever they lead.
    pub fn gjc_catalog_options_add_root(r#options: *mut gjc_catalog_options, r#path: *const c_char, r#source: i32, r#depth: i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Adds a skill of the host's own, which no rule drops and whose name no file can take. `body` may be NULL.
    /// Returns GJC_ERR_LIMIT if the texts together exceed 64 MiB.
    pub fn gjc_catalog_options_add_bundled(r#options: *mut gjc_catalog_options, r#name: *const c_char, r#description: *const c_char, r#body: *const c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets up to `count` threads, from 1 to 16 with the caller's, read a large directory. The default is 1. They
    /// have ended when the scan returns, and the result does not depend on them.
    pub fn gjc_catalog_options_set_threads(r#options: *mut gjc_catalog_options, r#count: i32, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lets `cancel` end a scan; NULL detaches it.
    pub fn gjc_catalog_options_set_cancel(r#options: *mut gjc_catalog_options, r#cancel: *mut gjc_cancel);
    /// Frees options.
    pub fn gjc_catalog_options_free(r#options: *mut gjc_catalog_options);
    /// Finds the skills; NULL options are the defaults. It blocks for disk I/O only. A skill, root or plugin that
    /// cannot be read is a diagnostic and never a failure. Settings that cannot be read are one: GJC_ERR_CORRUPT,
    /// GJC_ERR_UNSUPPORTED, GJC_ERR_WRONG_TYPE or GJC_ERR_LIMIT. Also returns GJC_ERR_NOT_FOUND if the directory
    /// or an agent directory that was set does not exist, no home is known or settings are a dangling link, and
    /// GJC_ERR_CANCELLED. Free \*catalog with gjc_catalog_free().
    pub fn gjc_catalog_scan(r#options: *const gjc_catalog_options, r#catalog: *mut *mut gjc_catalog, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Scans again with the options that made `catalog`, and reads only the skills that changed. `cancel` may be
    /// NULL. If nothing changed, \*fresh is `catalog` itself. In either case free both with gjc_catalog_free().
    /// Blocks and returns as gjc_catalog_scan().
    pub fn gjc_catalog_refresh(r#catalog: *const gjc_catalog, r#cancel: *const gjc_cancel, r#fresh: *mut *mut gjc_catalog, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Makes `watch` report `tag` whenever a refresh may give another catalog, also for a change since `catalog`
    /// was made. One call is enough: the watch follows new skills, roots and plugins by itself, and the catalog
    /// may be freed. To do so it refreshes a catalog of its own inside gjc_watch_next(), which blocks for that
    /// disk I/O.
    pub fn gjc_catalog_watch(r#catalog: *const gjc_catalog, r#watch: *mut gjc_watch, r#tag: i64, r#error: *mut *mut gjc_error) -> gjc_status;
    /// How many skills the catalog has.
    pub fn gjc_catalog_count(r#catalog: *const gjc_catalog) -> usize;
    /// A skill by its place in the order of names, which is the order of pages.
    pub fn gjc_catalog_skill(r#catalog: *const gjc_catalog, r#index: usize) -> *const gjc_skill;
    /// Lends the skill of that name, in any letter case. Returns GJC_ERR_NOT_FOUND if there is none, with the
    /// diagnostics that may say why in the details: {"diagnostics": \[{"code", "path", "reason"}\]}.
    pub fn gjc_catalog_find(r#catalog: *const gjc_catalog, r#name: *const c_char, r#skill: *mut *const gjc_skill, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Lends the diagnostics: a code such as "no_description" as the outcome, a path, and a sentence as the
    /// reason. Those about what is missing from the catalog come before those about skills that loaded. Past a
    /// limit for each code, one with an empty path counts the rest.
    pub fn gjc_catalog_diagnostics(r#catalog: *const gjc_catalog) -> *const gjc_report;
    /// Lends the paths for a host to watch. A directory's outcome is "scanned", "missing" or "skipped", and that
    /// of a file of settings or plugins, which may not exist, is "settings". They include each directory that may
    /// yet become a skill. Those of the catalog's skills need not be among them: watch each gjc_skill_directory()
    /// too, or call gjc_catalog_watch(), which does all this.
    pub fn gjc_catalog_roots(r#catalog: *const gjc_catalog) -> *const gjc_report;
    /// Gives the matches of `query` from `offset` on; a NULL query matches all. A `limit` of 0 is 20, and any
    /// other is brought into 1 to 50. A skill matches if one word is its name, or every word is part of its name,
    /// description, source or a condition, in any letter case and Unicode composition. Returns GJC_ERR_LIMIT for a
    /// query over 4096 bytes. Free \*page with gjc_page_free().
    pub fn gjc_catalog_page(r#catalog: *const gjc_catalog, r#query: *const c_char, r#offset: i64, r#limit: i64, r#page: *mut *mut gjc_page, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a catalog. Its pages stay valid.
    pub fn gjc_catalog_free(r#catalog: *mut gjc_catalog);
    /// How many skills are on the page.
    pub fn gjc_page_count(r#page: *const gjc_page) -> usize;
    /// A skill of the page.
    pub fn gjc_page_skill(r#page: *const gjc_page, r#index: usize) -> *const gjc_skill;
    /// How many skills of the whole catalog match the query.
    pub fn gjc_page_matching(r#page: *const gjc_page) -> i64;
    /// The offset of the next page, or -1 on the last.
    pub fn gjc_page_next_offset(r#page: *const gjc_page) -> i64;
    /// How many messages the page has: the first ten diagnostics, a count of the rest, and where the page lies.
    pub fn gjc_page_message_count(r#page: *const gjc_page) -> usize;
    /// One of those messages. It may quote paths and file content, so escape it for a terminal.
    pub fn gjc_page_message(r#page: *const gjc_page, r#index: usize) -> *const c_char;
    /// Why nothing matches, or NULL if something does.
    pub fn gjc_page_notice(r#page: *const gjc_page) -> *const c_char;
    /// The page as Gajae Code prints it: {"candidates", "scanned", "matching", "offset", "nextOffset"?,
    /// "diagnostics"}, and then "notice" if there is one. A candidate has "disableModelInvocation" and "agents" as
    /// in gjc_skill_to_json(). Free \*json with gjc_string_free().
    pub fn gjc_page_to_json(r#page: *const gjc_page, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Frees a page.
    pub fn gjc_page_free(r#page: *mut gjc_page);
    /// The skill's name. It may hold any character, so never build a path or a command from it.
    pub fn gjc_skill_name(r#skill: *const gjc_skill) -> *const c_char;
    /// Its description, untrimmed.
    pub fn gjc_skill_description(r#skill: *const gjc_skill) -> *const c_char;
    /// "bundled", "project" or "user".
    pub fn gjc_skill_source(r#skill: *const gjc_skill) -> *const c_char;
    /// The absolute path of its SKILL.md, with symlinks resolved. A bundled skill's starts with "embedded:".
    pub fn gjc_skill_path(r#skill: *const gjc_skill) -> *const c_char;
    /// The directory that holds that file.
    pub fn gjc_skill_directory(r#skill: *const gjc_skill) -> *const c_char;
    /// How many conditions say when to use it: the values of globs, use_when, useWhen and conditions.
    pub fn gjc_skill_condition_count(r#skill: *const gjc_skill) -> usize;
    /// One of those conditions.
    pub fn gjc_skill_condition(r#skill: *const gjc_skill, r#index: usize) -> *const c_char;
    /// 1 if it asks with `hide: true` or `disable-model-invocation: true` to be left out of a prompt, else 0. It
    /// is listed all the same.
    pub fn gjc_skill_is_hidden(r#skill: *const gjc_skill) -> i32;
    /// Its whole frontmatter, as of the scan, as a JSON object whose keys are camel-cased as Gajae Code's are.
    /// Free \*json with gjc_string_free().
    pub fn gjc_skill_frontmatter(r#skill: *const gjc_skill, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Reads what follows the frontmatter now, byte for byte and with a NUL added; `size` may be NULL. Returns
    /// GJC_ERR_MISMATCH if the frontmatter is no longer the catalog's, GJC_ERR_NOT_FOUND, GJC_ERR_WRONG_TYPE,
    /// GJC_ERR_REFUSED if a project's file has become a link, and GJC_ERR_LIMIT past 64 MiB. Free \*body with
    /// gjc_string_free().
    pub fn gjc_skill_read_body(r#skill: *const gjc_skill, r#body: *mut *mut c_char, r#size: *mut usize, r#error: *mut *mut gjc_error) -> gjc_status;
    /// The skill as {"name", "description", "source", "path", "useWhen"?, "disableModelInvocation"?, "agents"?,
    /// "directory", "hidden", "frontmatter"}. "agents" names the layouts that load it, unless only Gajae Code's is
    /// followed or no layout found it. Free \*json with gjc_string_free().
    pub fn gjc_skill_to_json(r#skill: *const gjc_skill, r#json: *mut *mut c_char, r#error: *mut *mut gjc_error) -> gjc_status;
    /// Checks a skill against the Agent Skills specification. `path` is a SKILL.md, its directory, or a directory
    /// to search for skills. `flags` are GJC_VALIDATE_ bits. Gives {"valid", "skills", "errors", "warnings",
    /// "problems": \[{"path", "line", "rule", "severity", "message"}\]}, where line 0 is the whole file. A skill
    /// that is invalid or unreadable is a problem, not a failure, and so is a directory with no skill. Returns
    /// GJC_ERR_NOT_FOUND if `path` does not exist, and GJC_ERR_LIMIT past 1,000,000 directories. Free \*result with
    /// gjc_value_free().
    pub fn gjc_skills_validate(r#path: *const c_char, r#flags: u32, r#result: *mut *mut gjc_value, r#error: *mut *mut gjc_error) -> gjc_status;
}
