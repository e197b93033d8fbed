// libgjc for Node, through koffi. Copy this file; it loads libgjc.so.1 from the library path.
import koffi from "koffi";
import { Buffer } from "node:buffer";
import { promisify } from "node:util";

const PENDING = 10;
const SOURCE_USER = 2;
const library = koffi.load("libgjc.so.1");
const pointer = "void *";
const result = koffi.out("void **");

const fallible = (name, ...parameters) => library.func(`gjc_${name}`, "int32_t", [...parameters, result]);
const freeing = (kind) => library.func(`gjc_${kind}_free`, "void", [pointer]);
const ownedText = koffi.out(koffi.pointer(koffi.disposable("str", freeing("string"))));

// Converts a handle to a plain object, and frees it.
function consuming(kind) {
  const [toJson, free] = [fallible(`${kind}_to_json`, pointer, ownedText), freeing(kind)];
  return (handle) => {
    const text = [null];
    const status = toJson(handle, text, null);
    free(handle);
    if (status !== 0) throw new RangeError("out of memory");
    return JSON.parse(text[0]);
  };
}

const c = {
  error: consuming("error"),
  lockOpen: fallible("lock_open", pointer, result),
  lockStart: fallible("lock_start", pointer, "int64_t"),
  lockStep: fallible("lock_step", pointer),
  lockFd: fallible("lock_fd", pointer, koffi.out("int32_t *")),
  lockRelease: fallible("lock_release", pointer),
  lockAbandon: fallible("lock_abandon", pointer),
  lockRecovered: library.func("gjc_lock_recovered", pointer, [pointer]),
  lockFree: freeing("lock"),
  identify: fallible("file_identify", pointer, "uint32_t", result),
  unlink: fallible("file_unlink", pointer, pointer, "uint32_t"),
  identityFree: freeing("file_identity"),
  observe: fallible("process_observe", "int64_t", result),
  observation: consuming("observation"),
  optionsNew: fallible("catalog_options_new", result),
  optionsAddRoot: fallible("catalog_options_add_root", pointer, pointer, "int32_t", "int32_t"),
  optionsFree: freeing("catalog_options"),
  scan: fallible("catalog_scan", pointer, result),
  pageAt: fallible("catalog_page", pointer, pointer, "int64_t", "int64_t", result),
  page: consuming("page"),
  catalogFree: freeing("catalog"),
};

/** A failed call. `status` is a name such as "timeout"; `errno`, `path`, `code` and `details` may be there. */
export class GjcError extends Error {
  name = "GjcError";
  constructor(facts) {
    super(facts.message);
    Object.assign(this, facts);
  }
}

// koffi would take a number for an address, and would put no NUL after a Buffer.
function cString(text) {
  if (typeof text !== "string" && !(text instanceof Uint8Array))
    throw new TypeError("a path or query must be a string or a Buffer");
  const bytes = Buffer.from(text);
  if (bytes.includes(0)) throw new TypeError("a path or query holds a NUL");
  return Buffer.concat([bytes], bytes.length + 1);
}

// Throws the function's error. Gives false if it is still pending.
function call(func, ...values) {
  const error = [null];
  const status = func(...values, error);
  if (status !== 0 && status !== PENDING) throw new GjcError(c.error(error[0]));
  return status === 0;
}

function make(func, ...values) {
  const made = [null];
  call(func, ...values, made);
  return made[0];
}

// Node cannot watch a foreign descriptor, and a worker for each waiter would use up the pool that file
// operations need. So all waiters join one epoll set, and one worker sleeps on that.
const libc = koffi.load(null);
const epollControl = libc.func("int epoll_ctl(int, int, int, void *)");
const epollWait = promisify(libc.func("int epoll_wait(int, void *, int, int)").async);
const epoll = libc.func("int epoll_create1(int)")(0o2000000);
const [EPOLL_ADD, EPOLL_REMOVE, EPOLL_READABLE] = [1, 2, 1];
// koffi does not keep a buffer alive while a worker, or the kernel, writes to it.
const readyEvent = new Uint32Array(4);
let sleeping = null;

async function stepUntilHeld(handle, signal) {
  const fd = make(c.lockFd, handle);
  if (epollControl(epoll, EPOLL_ADD, fd, Uint32Array.of(EPOLL_READABLE, 0, 0, 0)) !== 0)
    throw new Error(`epoll_ctl failed with errno ${koffi.errno()}`);
  try {
    do {
      await (sleeping ??= epollWait(epoll, readyEvent, 1, 50).finally(() => (sleeping = null)));
      signal?.throwIfAborted();
    } while (!call(c.lockStep, handle));
  } finally {
    epollControl(epoll, EPOLL_REMOVE, fd, null);
  }
}

/**
 * Takes a lock file without blocking the event loop. `timeout` is in milliseconds; by default there is none.
 * Gives `{ recovered, release, abandon }`, where `recovered` says that the last holder died or abandoned it.
 */
export async function acquire(path, { timeout = Infinity, signal } = {}) {
  signal?.throwIfAborted();
  let handle = make(c.lockOpen, cString(path));
  try {
    if (!call(c.lockStart, handle, timeout > Number.MAX_SAFE_INTEGER ? -1 : Math.max(Math.ceil(timeout), 0)))
      await stepUntilHeld(handle, signal);
  } catch (error) {
    c.lockFree(handle);
    throw error;
  }
  function end(how) {
    try {
      call(how, handle);
    } finally {
      c.lockFree(handle);
      handle = null;
    }
  }
  const recovered = c.lockRecovered(handle) !== null;
  return { recovered, release: () => end(c.lockRelease), abandon: () => end(c.lockAbandon) };
}

/** Gives the result of `work(recovered)`, run under the lock. If that throws, the lock is left stale. */
export async function withLock(path, work, options) {
  const held = await acquire(path, options);
  let outcome;
  try {
    outcome = await work(held.recovered);
  } catch (error) {
    held.abandon();
    throw error;
  }
  held.release();
  return outcome;
}

/** The file that a path names now. Close it when done. */
export class FileIdentity {
  #handle;
  constructor(path) {
    this.#handle = make(c.identify, cString(path), 0);
  }

  /** Throws with the status "mismatch" if the path has come to mean another file. */
  unlink(path) {
    call(c.unlink, cString(path), this.#handle, 0);
  }

  close() {
    c.identityFree(this.#handle);
    this.#handle = null;
  }
}

/** Gives `status` ("present", "absent" or "unknown"), and `identity` or `reasonCode`. */
export function observe(pid) {
  return c.observation(make(c.observe, Number.isSafeInteger(pid) ? pid : -1));
}

/** Scans `roots` or, with none, gjc's locations, and yields pages as `gjc skills discover --json` prints them. */
export function* discover({ roots = [], query = "", limit = 0 } = {}) {
  if (typeof roots === "string") throw new TypeError("roots must be a list of paths");
  const options = make(c.optionsNew);
  let catalog = null;
  try {
    for (const root of roots) call(c.optionsAddRoot, options, cString(root), SOURCE_USER, 1);
    catalog = make(c.scan, options);
    for (let offset = 0; offset !== undefined;) {
      const page = c.page(make(c.pageAt, catalog, cString(query), offset, limit));
      offset = page.nextOffset;
      yield page;
    }
  } finally {
    c.catalogFree(catalog);
    c.optionsFree(options);
  }
}
