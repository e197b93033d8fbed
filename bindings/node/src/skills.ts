import {
  borrow,
  borrowAsync,
  call,
  consume,
  consumeAsync,
  type Handle,
  isSame,
  orNone,
  prepare,
  present,
  start,
} from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { absent } from "./core/errors.js";
import { constantOf, listOf, readOptions } from "./core/options.js";
import { Single } from "./core/owner.js";
import { onDisk, run } from "./core/turns.js";
import { type Json, parse, type Path } from "./core/values.js";
import { type AbortOptions, Wait } from "./core/wait.js";
import { Changes } from "./watch.js";

const LAYOUTS = {
  gjc: c.LAYOUT_GJC,
  agents: c.LAYOUT_AGENTS,
  claude: c.LAYOUT_CLAUDE,
  codex: c.LAYOUT_CODEX,
  gemini: c.LAYOUT_GEMINI,
  opencode: c.LAYOUT_OPENCODE,
  cursor: c.LAYOUT_CURSOR,
  copilot: c.LAYOUT_COPILOT,
  pi: c.LAYOUT_PI,
  all: c.LAYOUT_ALL,
  nested: c.LAYOUT_NESTED,
};
const LEVELS = { project: c.SOURCE_PROJECT, user: c.SOURCE_USER };
const SOURCES = { all: c.SOURCE_ALL, ...LEVELS };
const PROFILES = { detect: c.PROFILE_DETECT, default: c.PROFILE_DEFAULT, custom: c.PROFILE_CUSTOM };
const POLICY = {
  noSettings: c.POLICY_NO_SETTINGS,
  disabled: c.POLICY_DISABLED,
  distrustProject: c.POLICY_DISTRUST_PROJECT,
  distrustUser: c.POLICY_DISTRUST_USER,
};
const RULES = {
  include: c.RULE_INCLUDE,
  ignore: c.RULE_IGNORE,
  disable: c.RULE_DISABLE,
  customDirectories: c.RULE_CUSTOM_DIRECTORY,
};
const RULE_OPTIONS = Object.keys(RULES) as (keyof typeof RULES)[];
const SCAN_OPTIONS = [
  ...([
    "cwd",
    "home",
    "agentDirectory",
    "profile",
    "layouts",
    "source",
    "roots",
    "bundled",
    "threads",
    "signal",
  ] as const),
  ...RULE_OPTIONS,
];

export type Layout = keyof typeof LAYOUTS;

export interface SkillRoot {
  path: Path;
  /** By default "user". */
  source?: keyof typeof LEVELS;
  /** With 1, the default, its children are skills. More allows folders between. */
  depth?: number;
}

export interface ScanOptions extends AbortOptions {
  /** Where the search for project skills starts. */
  cwd?: Path | undefined;
  home?: Path | undefined;
  agentDirectory?: Path | undefined;
  profile?: keyof typeof PROFILES;
  /** Whose conventions to follow; by default Gajae Code's, or none if there are roots. */
  layouts?: readonly Layout[];
  source?: keyof typeof SOURCES;
  /** Directories of skills, which take precedence over every layout. */
  roots?: readonly (Path | SkillRoot)[];
  /** The host's own skills. */
  bundled?: readonly { name: string; description: string; body?: string }[];
  /** Globs, of which a name must match one. */
  include?: readonly string[];
  /** Globs of names to drop. */
  ignore?: readonly string[];
  /** Exact names to drop. */
  disable?: readonly string[];
  customDirectories?: readonly Path[];
  /** How many may read a large directory, from 1 to 16. */
  threads?: number;
  noSettings?: boolean;
  disabled?: boolean;
  distrustProject?: boolean;
  distrustUser?: boolean;
}

export interface SkillSummary {
  /** It may hold any character, so never build a path or a command from it. */
  name: string;
  description: string;
  source: "bundled" | "project" | "user";
  path: string;
  useWhen?: string[];
  disableModelInvocation?: boolean;
  agents?: string[];
}

export interface Skill extends SkillSummary {
  directory: string;
  hidden: boolean;
  frontmatter: Record<string, Json>;
}

/** A page as Gajae Code prints it. */
export interface SkillPage {
  candidates: SkillSummary[];
  scanned: number;
  matching: number;
  offset: number;
  nextOffset?: number;
  diagnostics: string[];
  notice?: string;
}

export interface PageOptions {
  query?: string | undefined;
  /** How many skills a page has: up to 50, and by default 20. */
  limit?: number | undefined;
  offset?: number | undefined;
}

export interface Finding {
  outcome: string;
  path: string;
  reason: string | undefined;
}

function addRoot(made: Handle<"catalog_options">, given: Path | SkillRoot): void {
  const root = typeof given === "object" && !(given instanceof Uint8Array) ? given : { path: given };
  readOptions<SkillRoot>(root, ["path", "source", "depth"]);
  const { path, source = "user", depth = 1 } = root;
  call(c.catalog_options_add_root, made, path, constantOf("source", source, LEVELS), depth);
}

function catalogOptionsOf(options: ScanOptions): Handle<"catalog_options"> {
  const policy = readOptions(options, SCAN_OPTIONS, POLICY);
  const { profile = "detect", source = "all", layouts, threads = 1 } = options;
  return prepare(call(c.catalog_options_new), c.catalog_options_free, (made) => {
    call(c.catalog_options_set_directory, made, orNone(options.cwd));
    call(c.catalog_options_set_home, made, orNone(options.home));
    call(c.catalog_options_set_agent_directory, made, orNone(options.agentDirectory));
    call(c.catalog_options_set_profile, made, constantOf("profile", profile, PROFILES));
    call(c.catalog_options_set_source, made, constantOf("source", source, SOURCES));
    call(c.catalog_options_set_policy, made, policy);
    call(c.catalog_options_set_threads, made, threads);
    if (layouts !== undefined) {
      const bits = listOf("layouts", layouts).reduce((all, each) => all | constantOf("a layout", each, LAYOUTS), 0);
      call(c.catalog_options_set_layouts, made, bits);
    }
    for (const kind of RULE_OPTIONS)
      for (const text of listOf<Path>(kind, options[kind])) call(c.catalog_options_add_rule, made, RULES[kind], text);
    for (const root of listOf("roots", options.roots)) addRoot(made, root);
    for (const { name, description, body } of listOf("bundled", options.bundled))
      call(c.catalog_options_add_bundled, made, name, description, orNone(body));
  });
}

function skillOf(skill: Handle<"skill"> | undefined): Skill {
  return present(borrow(skill, (lent) => parse<Skill>(call(c.skill_to_json, lent))));
}

function findingsOf(lent: Handle<"report"> | undefined): Finding[] {
  const read = (report: Handle<"report">): Finding[] =>
    Array.from({ length: call(c.report_count, report) }, (_, index) => ({
      outcome: present(call(c.report_outcome, report, index)),
      path: present(call(c.report_path, report, index)),
      reason: call(c.report_reason, report, index),
    }));
  return borrow(lent, read) ?? [];
}

/** The skills that one scan found, in the order of their names. Looking at them touches no file. */
export class Catalog extends Closable implements Iterable<Skill> {
  readonly #owner: Single<"catalog">;

  private constructor(handle: Handle<"catalog">) {
    const owner = new Single("catalog", handle, c.catalog_free);
    super(owner);
    this.#owner = owner;
  }

  /** A skill that cannot be read is among the `diagnostics()`, and is no failure. */
  static async scan(options: ScanOptions = {}): Promise<Catalog> {
    const scan = (made: Handle<"catalog_options">): Promise<Handle<"catalog">> => {
      const wait = new Wait(options);
      return onDisk(() =>
        wait.cancellable((cancel) => {
          call(c.catalog_options_set_cancel, made, cancel);
          return start(c.catalog_scan, made);
        }),
      );
    };
    return new Catalog(await consumeAsync(catalogOptionsOf(options), c.catalog_options_free, scan));
  }

  /** Scans again, reading only what changed, and tells whether anything did. */
  async refresh(options: AbortOptions = {}): Promise<boolean> {
    readOptions(options, ["signal"]);
    const wait = new Wait(options);
    return this.#owner.hold(async (old) => {
      const fresh = await onDisk(() => wait.cancellable((cancel) => start(c.catalog_refresh, old, cancel)));
      const hasChanged = !isSame(old, fresh);
      this.#owner.replace(fresh);
      await run(c.catalog_free, old);
      return hasChanged;
    }, wait);
  }

  get size(): number {
    return call(c.catalog_count, this.#owner.now);
  }

  /** Parses each skill's whole frontmatter. For names and descriptions, `pages()` is several times quicker. */
  skills(): Skill[] {
    const catalog = this.#owner.now;
    return Array.from({ length: this.size }, (_, index) => skillOf(call(c.catalog_skill, catalog, index)));
  }

  [Symbol.iterator](): Iterator<Skill> {
    return this.skills().values();
  }

  /** The skill of that name, in any letter case. */
  find(name: string): Skill | undefined {
    try {
      return skillOf(call(c.catalog_find, this.#owner.now, name));
    } catch (error) {
      absent(error);
      return undefined;
    }
  }

  /** Reads what follows a skill's frontmatter now. */
  readBody(name: string): Promise<string> {
    return this.#owner.hold(async (catalog) => {
      const body = await borrowAsync(call(c.catalog_find, catalog, name), (skill) => run(c.skill_read_body, skill));
      return body.toString();
    });
  }

  page(options: PageOptions = {}): SkillPage {
    readOptions(options, ["query", "limit", "offset"]);
    const { query, offset = 0, limit = 0 } = options;
    const page = call(c.catalog_page, this.#owner.now, orNone(query), offset, limit);
    return parse(consume(page, c.page_free, () => call(c.page_to_json, page)));
  }

  *pages(options: PageOptions = {}): Generator<SkillPage, void> {
    for (let page = this.page(options); ;) {
      const offset = page.nextOffset;
      yield page;
      if (offset === undefined) return;
      page = this.page({ ...options, offset });
    }
  }

  /** What was wrong with skills, roots or plugins. Each outcome is a code such as "no_description". */
  diagnostics(): Finding[] {
    return findingsOf(call(c.catalog_diagnostics, this.#owner.now));
  }

  /** Where the scan looked: "scanned", "missing", "skipped" or "settings". */
  roots(): Finding[] {
    return findingsOf(call(c.catalog_roots, this.#owner.now));
  }

  /** Reports when `refresh()` may find a change. */
  changes(): Changes {
    return new Changes((watch, tag) => this.#owner.run(c.catalog_watch, watch, tag));
  }
}

/** Scans, and yields pages as `gjc skills discover --json` prints them. */
export async function* discover(options: ScanOptions & PageOptions = {}): AsyncGenerator<SkillPage, void> {
  readOptions(options, [...SCAN_OPTIONS, "query", "limit", "offset"], POLICY);
  const { query, limit, offset, ...scanning } = options;
  const catalog = await Catalog.scan(scanning);
  try {
    yield* catalog.pages({ query, limit, offset });
  } finally {
    await catalog.close();
  }
}

export interface Validation {
  valid: boolean;
  skills: number;
  errors: number;
  warnings: number;
  problems: { path: string; line: number; rule: string; severity: string; message: string }[];
}

/** Checks a skill, or all beneath a directory, against the Agent Skills specification. */
export async function validateSkills(path: Path, options: { strict?: boolean } = {}): Promise<Validation> {
  return parse(await run(c.skills_validate, path, readOptions(options, [], { strict: c.VALIDATE_STRICT })));
}
