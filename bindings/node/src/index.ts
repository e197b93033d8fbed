/// <reference lib="esnext.disposable" preserve="true" />
import { call, present } from "./core/addon.js";
import * as c from "./core/c.js";

export type { Bytes } from "./core/addon.js";
export { GjcError } from "./core/errors.js";
export type { Status } from "./core/status.js";
export { type Json, type Path, pathBytes, type Report } from "./core/values.js";
export type { AbortOptions, WaitOptions } from "./core/wait.js";

export * from "./batch.js";
export * from "./claims.js";
export * from "./file.js";
export * from "./lock.js";
export * from "./mailbox.js";
export * from "./probe.js";
export * from "./process.js";
export type { SpawnOptions, StopOptions, StopReport } from "./process-options.js";
export * from "./receipt.js";
export * from "./registry.js";
export * from "./rules.js";
export * from "./sessions.js";
export * from "./skills.js";
export * from "./store.js";
export * from "./supervisor.js";
export * from "./watch.js";

/** The version of the C library. */
export const version: string = present(call(c.version));
