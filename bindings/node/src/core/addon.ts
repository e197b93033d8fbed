// Calling the functions that c.ts declares. addon/addon.c describes the other side.
import { tableHash } from "./c.js";
import { GjcError } from "./errors.js";
import { loadAddon } from "./load.js";

export type Bytes = string | Uint8Array;

/** A C object of the type `gjc_<Kind>`. */
export type Handle<Kind extends string> = number & { readonly kind: Kind };

/** A C function. */
export type Call<Inputs extends unknown[], Result> = number & { readonly signature: (...inputs: Inputs) => Result };

/** C's NULL. */
export interface None {
  readonly kind: "none";
}

interface Addon {
  call: <Inputs extends unknown[], Result>(callee: Call<Inputs, Result>, ...inputs: NoInfer<Inputs>) => Result;
  start: <Inputs extends unknown[], Result>(
    callee: Call<Inputs, Result>,
    ...inputs: NoInfer<Inputs>
  ) => Promise<Result>;
  forget: (handle: Handle<string>) => void;
  isSame: (first: Handle<string>, second: Handle<string>) => boolean;
  descriptor: (fd: number) => number;
  setErrorMaker: (make: (json: string) => Error) => void;
  none: None;
  tableHash: string;
}

const addon = loadAddon() as Addon;
if (addon.tableHash !== tableHash) throw new Error("The library in this copy of libgjc is of another version.");
addon.setErrorMaker((json) => new GjcError(JSON.parse(json) as ConstructorParameters<typeof GjcError>[0]));

/** `call` is for functions that use only memory. `start` takes a thread of its own; see `run` in turns.ts. */
export const { call, start, forget, isSame, descriptor, none: NONE } = addon;

/** Passes undefined as NULL. */
export function orNone<Value>(value: Value | undefined): Value | None {
  return value === undefined ? NONE : value;
}

export type Free<Kind extends string> = Call<[Handle<Kind> | None], undefined>;

/** Uses a new handle that is quick to free, and frees it. */
export function consume<Kind extends string, Result>(
  handle: Handle<Kind>,
  free: Free<Kind>,
  use: (handle: Handle<Kind>) => Result,
): Result {
  try {
    return use(handle);
  } finally {
    call(free, handle);
  }
}

/** As `consume`, until a promise settles. */
export async function consumeAsync<Kind extends string, Result>(
  handle: Handle<Kind>,
  free: Free<Kind>,
  use: (handle: Handle<Kind>) => Promise<Result>,
): Promise<Result> {
  try {
    return await use(handle);
  } finally {
    call(free, handle);
  }
}

/** Sets a new handle up, and frees it if that fails. */
export function prepare<Kind extends string>(
  handle: Handle<Kind>,
  free: Free<Kind>,
  setUp: (handle: Handle<Kind>) => void,
): Handle<Kind> {
  try {
    setUp(handle);
    return handle;
  } catch (error) {
    call(free, handle);
    throw error;
  }
}

/** Uses a handle that another one lent, and drops it. Gives undefined for none. */
export function borrow<Kind extends string, Result>(
  handle: Handle<Kind> | undefined,
  use: (handle: Handle<Kind>) => Result,
): Result | undefined {
  if (handle === undefined) return undefined;
  try {
    return use(handle);
  } finally {
    forget(handle);
  }
}

/** As `borrow`, until a promise settles. */
export async function borrowAsync<Kind extends string, Result>(
  handle: Handle<Kind>,
  use: (handle: Handle<Kind>) => Promise<Result>,
): Promise<Result> {
  try {
    return await use(handle);
  } finally {
    forget(handle);
  }
}

/** For a getter that gives NULL only for arguments that we never pass. */
export function present<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error("libgjc gave no value where it must");
  return value;
}
