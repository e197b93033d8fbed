// Made by bindings/generate from include/gjc. Do not edit.

/** Why a call failed. */
export type Status =
  | "invalid"
  | "no_memory"
  | "io"
  | "permission"
  | "not_found"
  | "exists"
  | "wrong_type"
  | "timeout"
  | "cancelled"
  | "pending"
  | "state"
  | "lock_lost"
  | "mismatch"
  | "conflict"
  | "uncertain"
  | "refused"
  | "corrupt"
  | "unsupported"
  | "limit"
  | "incomplete"
  | "maybe_committed";
