use crate::base::lent_report;
use crate::ffi::{c, Owned};
use crate::{sys, Cancel, Json, Report, Result, Watch};
use std::path::{Path, PathBuf};
use std::sync::Arc;

frees!(sys::gjc_catalog_options: gjc_catalog_options_free, sys::gjc_catalog: gjc_catalog_free);
frees!(sys::gjc_page: gjc_page_free);

flags! {
    /// Whose conventions a scan follows.
    Layouts {
        GJC = GJC_LAYOUT_GJC,
        AGENTS = GJC_LAYOUT_AGENTS,
        CLAUDE = GJC_LAYOUT_CLAUDE,
        CODEX = GJC_LAYOUT_CODEX,
        GEMINI = GJC_LAYOUT_GEMINI,
        OPENCODE = GJC_LAYOUT_OPENCODE,
        CURSOR = GJC_LAYOUT_CURSOR,
        COPILOT = GJC_LAYOUT_COPILOT,
        PI = GJC_LAYOUT_PI,
        ALL = GJC_LAYOUT_ALL,
        NESTED = GJC_LAYOUT_NESTED,
    }
}

flags! {
    Policy {
        NO_SETTINGS = GJC_POLICY_NO_SETTINGS,
        DISABLED = GJC_POLICY_DISABLED,
        DISTRUST_PROJECT = GJC_POLICY_DISTRUST_PROJECT,
        DISTRUST_USER = GJC_POLICY_DISTRUST_USER,
    }
}

codes! {
    Source {
        All = GJC_SOURCE_ALL,
        Project = GJC_SOURCE_PROJECT,
        User = GJC_SOURCE_USER,
    }
}

codes! {
    Profile {
        Detect = GJC_PROFILE_DETECT,
        Default = GJC_PROFILE_DEFAULT,
        Custom = GJC_PROFILE_CUSTOM,
    }
}

codes! {
    SkillRule {
        Include = GJC_RULE_INCLUDE,
        Ignore = GJC_RULE_IGNORE,
        Disable = GJC_RULE_DISABLE,
        CustomDirectory = GJC_RULE_CUSTOM_DIRECTORY,
    }
}

/// How to scan. The defaults are as Gajae Code does, from the working directory.
#[derive(Debug)]
pub struct CatalogOptions {
    handle: Owned<sys::gjc_catalog_options>,
}

impl CatalogOptions {
    pub fn new() -> Result<Self> {
        Ok(Self { handle: make!(gjc_catalog_options_new())? })
    }

    pub fn directory(&mut self, path: impl AsRef<Path>) -> Result<&mut Self> {
        call!(gjc_catalog_options_set_directory(self.handle.0, c(path.as_ref())?.ptr())).and(Ok(self))
    }

    pub fn home(&mut self, path: impl AsRef<Path>) -> Result<&mut Self> {
        call!(gjc_catalog_options_set_home(self.handle.0, c(path.as_ref())?.ptr())).and(Ok(self))
    }

    pub fn agent_directory(&mut self, path: impl AsRef<Path>) -> Result<&mut Self> {
        call!(gjc_catalog_options_set_agent_directory(self.handle.0, c(path.as_ref())?.ptr())).and(Ok(self))
    }

    pub fn profile(&mut self, profile: Profile) -> Result<&mut Self> {
        call!(gjc_catalog_options_set_profile(self.handle.0, profile as i32)).and(Ok(self))
    }

    pub fn layouts(&mut self, layouts: Layouts) -> Result<&mut Self> {
        call!(gjc_catalog_options_set_layouts(self.handle.0, layouts.0)).and(Ok(self))
    }

    pub fn source(&mut self, source: Source) -> Result<&mut Self> {
        call!(gjc_catalog_options_set_source(self.handle.0, source as i32)).and(Ok(self))
    }

    pub fn policy(&mut self, policy: Policy) -> Result<&mut Self> {
        call!(gjc_catalog_options_set_policy(self.handle.0, policy.0)).and(Ok(self))
    }

    pub fn rule(&mut self, kind: SkillRule, text: &str) -> Result<&mut Self> {
        call!(gjc_catalog_options_add_rule(self.handle.0, kind as i32, c(text)?.ptr())).and(Ok(self))
    }

    /// Adds a directory of skills. With a `depth` of 1 its children are skills.
    pub fn root(&mut self, path: impl AsRef<Path>, source: Source, depth: i32) -> Result<&mut Self> {
        call!(gjc_catalog_options_add_root(self.handle.0, c(path.as_ref())?.ptr(), source as i32, depth)).and(Ok(self))
    }

    /// Adds a skill of the host's own.
    pub fn bundled(&mut self, name: &str, description: &str, body: &str) -> Result<&mut Self> {
        call!(gjc_catalog_options_add_bundled(self.handle.0, c(name)?.ptr(), c(description)?.ptr(), c(body)?.ptr()))
            .and(Ok(self))
    }

    pub fn threads(&mut self, count: i32) -> Result<&mut Self> {
        call!(gjc_catalog_options_set_threads(self.handle.0, count)).and(Ok(self))
    }

    pub fn cancel(&mut self, cancel: Option<&Cancel>) -> &mut Self {
        read!(gjc_catalog_options_set_cancel(self.handle.0, Cancel::ptr(cancel)));
        self
    }

    pub fn scan(&self) -> Result<Catalog> {
        make!(gjc_catalog_scan(self.handle.0)).map(Catalog::new)
    }
}

/// A catalog or page. Neither changes, so threads may share one.
#[derive(Debug)]
struct Lender<T: crate::ffi::Free>(Owned<T>);

unsafe impl Sync for Lender<sys::gjc_catalog> {}
unsafe impl Sync for Lender<sys::gjc_page> {}

#[derive(Clone, Debug)]
pub struct Skill {
    /// It may hold any character, so never build a path or a command from it.
    pub name: String,
    pub description: String,
    /// "bundled", "project" or "user".
    pub source: String,
    pub path: PathBuf,
    pub directory: PathBuf,
    pub conditions: Vec<String>,
    pub hidden: bool,
    handle: *const sys::gjc_skill,
    _lender: Arc<dyn std::fmt::Debug + Send + Sync>,
}

// SAFETY: the handle is only read, and lives as long as its lender.
unsafe impl Send for Skill {}
unsafe impl Sync for Skill {}

impl Skill {
    fn new(handle: *const sys::gjc_skill, lender: Arc<dyn std::fmt::Debug + Send + Sync>) -> Self {
        let conditions = 0..read!(gjc_skill_condition_count(handle));
        Self {
            name: text!(gjc_skill_name(handle)),
            description: text!(gjc_skill_description(handle)),
            source: text!(gjc_skill_source(handle)),
            path: text!(gjc_skill_path(handle)),
            directory: text!(gjc_skill_directory(handle)),
            conditions: conditions.map(|index| text!(gjc_skill_condition(handle, index))).collect(),
            hidden: read!(gjc_skill_is_hidden(handle)) != 0,
            handle,
            _lender: lender,
        }
    }

    /// The whole frontmatter, as of the scan, as JSON text.
    pub fn frontmatter(&self) -> Result<String> {
        Ok(make!(gjc_skill_frontmatter(self.handle))?.into())
    }

    /// Reads what follows the frontmatter now.
    pub fn read_body(&self) -> Result<Vec<u8>> {
        let mut body = Owned::null();
        let size = get!(0, gjc_skill_read_body(self.handle, &mut body.0))?;
        Ok(unsafe { body.into_bytes(size) })
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page {
    pub skills: Vec<Skill>,
    /// Among them, why a skill was left out.
    pub messages: Vec<String>,
    pub matching: i64,
    pub next_offset: Option<i64>,
    /// Why nothing matches.
    pub notice: Option<String>,
}

/// The skills that one scan found. It never changes, and a clone shares it.
#[derive(Clone, Debug)]
pub struct Catalog(Arc<Lender<sys::gjc_catalog>>);

impl Catalog {
    fn new(handle: Owned<sys::gjc_catalog>) -> Self {
        Self(Arc::new(Lender(handle)))
    }

    fn handle(&self) -> *const sys::gjc_catalog {
        let Lender(handle) = &*self.0;
        handle.0
    }

    /// Scans these roots or, with none, Gajae Code's locations. `CatalogOptions` has more choices.
    pub fn scan(roots: &[&Path]) -> Result<Self> {
        let mut options = CatalogOptions::new()?;
        for root in roots {
            options.root(root, Source::User, 1)?;
        }
        options.scan()
    }

    /// Scans again, and gives `None` if nothing changed.
    pub fn refresh(&self, cancel: Option<&Cancel>) -> Result<Option<Self>> {
        let fresh = Self::new(make!(gjc_catalog_refresh(self.handle(), Cancel::ptr(cancel)))?);
        Ok((fresh.handle() != self.handle()).then_some(fresh))
    }

    pub fn watch(&self, watch: &Watch, tag: i64) -> Result<()> {
        call!(gjc_catalog_watch(self.handle(), watch.handle.0, tag))
    }

    /// All skills, in the order of their names.
    pub fn skills(&self) -> impl ExactSizeIterator<Item = Skill> + '_ {
        let skill = |index| Skill::new(read!(gjc_catalog_skill(self.handle(), index)), self.0.clone());
        (0..read!(gjc_catalog_count(self.handle()))).map(skill)
    }

    /// If there is none, the error's details may say why.
    pub fn find(&self, name: &str) -> Result<Skill> {
        Ok(Skill::new(get!(std::ptr::null(), gjc_catalog_find(self.handle(), c(name)?.ptr()))?, self.0.clone()))
    }

    /// What the scan found wrong, with a code as each outcome.
    pub fn problems(&self) -> Report {
        lent_report(read!(gjc_catalog_diagnostics(self.handle())))
    }

    /// The sentences of `problems`.
    pub fn diagnostics(&self) -> Vec<String> {
        self.problems().into_iter().filter_map(|entry| entry.reason).collect()
    }

    /// A `limit` of 0 is the default.
    pub fn page(&self, query: &str, offset: i64, limit: i64) -> Result<Page> {
        let handle = make!(gjc_catalog_page(self.handle(), c(query)?.ptr(), offset, limit))?;
        let (page, lender) = (handle.0, Arc::new(Lender(handle)));
        let skill = |index| Skill::new(read!(gjc_page_skill(page, index)), lender.clone());
        Ok(Page {
            skills: (0..read!(gjc_page_count(page))).map(skill).collect(),
            messages: (0..read!(gjc_page_message_count(page)))
                .map(|index| text!(gjc_page_message(page, index)))
                .collect(),
            matching: read!(gjc_page_matching(page)),
            next_offset: Some(read!(gjc_page_next_offset(page))).filter(|offset| *offset >= 0),
            notice: text!(gjc_page_notice(page)),
        })
    }

    /// The skills of each page in turn.
    pub fn pages<'a>(&'a self, query: &'a str, limit: i64) -> impl Iterator<Item = Result<Vec<Skill>>> + 'a {
        let mut next = Some(0);
        std::iter::from_fn(move || {
            Some(self.page(query, next.take()?, limit).map(|page| {
                next = page.next_offset;
                page.skills
            }))
        })
    }
}

/// Checks skills against the Agent Skills specification. With `strict`, warnings count as errors.
pub fn validate_skills(path: impl AsRef<Path>, strict: bool) -> Result<Json> {
    let flags = if strict { sys::GJC_VALIDATE_STRICT as u32 } else { 0 };
    make!(gjc_skills_validate(c(path.as_ref())?.ptr(), flags)).map(Json)
}
