// Converting JSON and paths.
import { realpathSync } from "node:fs";
import { parse as parsePath, sep } from "node:path";
import { call, consume } from "./addon.js";
import * as c from "./c.js";

/** A path as text, or as exactly these bytes. */
export type Path = string | Uint8Array;

export type Json = null | boolean | number | string | Json[] | { [name: string]: Json };

/** What a call did or found: the paths or names with each outcome, and why. */
export type Report<Outcome extends string> = Record<Outcome, string[]> & {
  reasons: { path: string; reason: string }[];
};

// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the library's headers give the shape
export function parse<Shape>(json: string): Shape {
  return JSON.parse(json) as Shape;
}

function hasToJson(value: object | null): value is { toJSON(name: string): unknown } {
  return typeof (value as { toJSON?: unknown } | null)?.toJSON === "function";
}

// This visits what JSON.stringify does. A replacer could do it too, but takes several times as long.
function refuseLoss(given: unknown, name: string | number): void {
  const value = typeof given === "object" && hasToJson(given) ? given.toJSON(String(name)) : given;
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`JSON cannot hold ${String(value)}`);
  if (typeof value !== "object" || value === null) return;
  if (value instanceof Map || value instanceof Set || value instanceof Promise)
    throw new TypeError(`JSON cannot hold a ${value.constructor.name}`);
  if (Array.isArray(value)) value.forEach(refuseLoss);
  else for (const key of Object.keys(value)) refuseLoss((value as Record<string, unknown>)[key], key);
}

/** As JSON.stringify, but it refuses values that would silently become null or {}. */
export function stringify(value: unknown): string {
  const json = JSON.stringify(value) as string | undefined;
  if (json === undefined) throw new TypeError(`JSON cannot hold a value of type ${typeof value}`);
  if (json.includes("null") || json.includes("{}")) refuseLoss(value, "");
  return json;
}

/** The bytes of a path in a result. There, a byte that is not UTF-8 is U+0000 and two hex digits. */
export function pathBytes(path: string): Buffer {
  return consume(call(c.value_parse, stringify(path)), c.value_free, (value) => call(c.value_to_path, value));
}

/** A string if the bytes are UTF-8. */
export function pathOf(bytes: Buffer): string | Buffer {
  const text = bytes.toString();
  return Buffer.from(text).equals(bytes) ? text : bytes;
}

/** Fixes a relative path to the working directory of this moment. Unlike path.resolve(), it leaves ".." alone. */
export function absolute(path: Path): Buffer {
  if (typeof path !== "string" && !(path instanceof Uint8Array))
    throw new TypeError("a path must be a string or a Uint8Array");
  const bytes = Buffer.from(path);
  if (typeof path === "string" && bytes.toString() !== path)
    throw new TypeError("a path must not contain a lone surrogate");
  // On Windows, "\a" and "C:a" depend on the working directory too.
  const { root } = parsePath(bytes.toString());
  if (bytes.length === 0 || root.length > (sep === "/" ? 0 : 2)) return bytes;
  // process.cwd() would spoil bytes that are not UTF-8.
  return Buffer.concat([realpathSync.native(root || ".", "buffer"), Buffer.from(sep), bytes.subarray(root.length)]);
}
