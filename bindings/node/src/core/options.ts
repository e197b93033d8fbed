// Checking what the addon never sees: objects of options, names of constants, lists and functions.

/**
 * Checks an object of options, and gives the flags that it sets. `bits` has the options that are flags, and `others`
 * names the rest. An unknown name is an error, since a misspelt `dryRun` would remove files.
 */
export function readOptions<Options extends object>(
  options: Options,
  others: readonly (keyof Options & string)[],
  bits: Readonly<Partial<Record<keyof Options, number>>> = {} as Record<keyof Options, number>,
): number {
  if (typeof options !== "object" || (options as unknown) === null || Array.isArray(options))
    throw new TypeError("options must be an object");
  if (options instanceof AbortSignal) throw new TypeError("pass a signal as { signal }");
  let flags = 0;
  for (const name in options) {
    const value = options[name];
    if (value === undefined || others.includes(name)) continue;
    if (!Object.hasOwn(bits, name)) throw new TypeError(`there is no option "${name}" here`);
    if (typeof value !== "boolean") throw new TypeError(`${name} must be true or false`);
    if (value) flags |= bits[name] ?? 0;
  }
  return flags;
}

/** The constant that a name stands for. */
export function constantOf<Name extends string>(what: string, name: Name, all: Readonly<Record<Name, number>>): number {
  if (typeof name === "string" && Object.hasOwn(all, name)) return all[name];
  throw new TypeError(`${what} must be one of ${Object.keys(all).join(", ")}`);
}

/** The name that a constant has. */
export function nameOf<Name extends string>(constant: number, all: Readonly<Record<Name, number>>): Name {
  for (const name in all) if (all[name] === constant) return name;
  throw new RangeError(`libgjc gave the unknown constant ${String(constant)}`);
}

export function listOf<Item>(what: string, list: readonly Item[] = []): readonly Item[] {
  const given: unknown = list;
  if (!Array.isArray(given)) throw new TypeError(`${what} must be an array`);
  return list;
}

export function entriesOf<Value>(what: string, object: Readonly<Record<string, Value>> = {}): [string, Value][] {
  const given: unknown = object;
  if (typeof given !== "object" || given === null || Symbol.iterator in given)
    throw new TypeError(`${what} must be an object`);
  return Object.entries(object);
}

export function requireFunction(what: string, value: unknown): void {
  if (typeof value !== "function") throw new TypeError(`${what} must be a function`);
}

/** A time as C takes it: whole milliseconds, or -1 for ever. */
export function milliseconds(what: string, time: number): number {
  if (typeof time !== "number") throw new TypeError(`${what} must be a number of milliseconds`);
  if (!(time >= 0)) throw new RangeError(`${what} must be 0 or more; Infinity is for ever`);
  return time > Number.MAX_SAFE_INTEGER ? -1 : Math.ceil(time);
}
