import type { Status } from "./status.js";

interface Facts {
  status: Status;
  message: string;
  path?: string;
  errno?: number;
  code?: string;
  details?: Record<string, unknown>;
}

/** A call that the library failed or refused. */
export class GjcError extends Error {
  declare readonly status: Status;
  /** The path that the failure is about. */
  declare readonly path?: string;
  /** The system's error number: on Windows, what GetLastError() gave. */
  declare readonly errno?: number;
  /** Gajae Code's own code for the failure, such as "install_conflict". */
  declare readonly code?: string;
  /** What the C function documents for this status, such as a lock's holder. */
  declare readonly details?: Record<string, unknown>;

  constructor(facts: Facts) {
    super(facts.message);
    Object.assign(this, facts);
  }
}
GjcError.prototype.name = "GjcError";

export function hasStatus(error: unknown, status: Status): boolean {
  return error instanceof GjcError && error.status === status;
}

export function closedError(what: string): GjcError {
  return new GjcError({ status: "state", message: `the ${what} is closed` });
}

/** For `catch`: turns "not_found" into undefined. */
export function absent(error: unknown): undefined {
  if (!hasStatus(error, "not_found")) throw error;
  return undefined;
}
