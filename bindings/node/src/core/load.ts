// Finds the addon for this platform.
/* eslint-disable @typescript-eslint/no-require-imports -- only require() loads an addon */
import { existsSync } from "node:fs";

const NOT_FOUND = "MODULE_NOT_FOUND";

// Each path is a literal inside `try`, so that a bundler embeds the files that exist and passes over the others.
function load(build: string): unknown {
  try {
    if (build === "local") return require("../native/local/gjc.node");
    if (build === "linux-x64-glibc") return require("../native/linux-x64-glibc/gjc.node");
    if (build === "linux-x64-musl") return require("../native/linux-x64-musl/gjc.node");
    if (build === "linux-arm64-glibc") return require("../native/linux-arm64-glibc/gjc.node");
    if (build === "linux-arm64-musl") return require("../native/linux-arm64-musl/gjc.node");
    if (build === "darwin-x64") return require("../native/darwin-x64/gjc.node");
    if (build === "darwin-arm64") return require("../native/darwin-arm64/gjc.node");
    if (build === "windows-x64") return require("../native/windows-x64/gjc.node");
  } catch (error) {
    if ((error as { code?: unknown }).code !== NOT_FOUND) throw error;
  }
  return undefined;
}

/** The builds that may fit, best first. glibc refuses a build for musl, but musl may load one for glibc and crash. */
function builds(): string[] {
  const platform = `${process.platform === "win32" ? "windows" : process.platform}-${process.arch}`;
  if (process.platform !== "linux") return [platform, "local"];
  const hasMusl = existsSync(`/lib/ld-musl-${process.arch === "x64" ? "x86_64" : "aarch64"}.so.1`);
  return [...(hasMusl ? [`${platform}-musl`] : []), `${platform}-glibc`, "local"];
}

export function loadAddon(): unknown {
  let cause: unknown;
  for (const build of builds()) {
    try {
      const addon = load(build);
      if (addon) return addon;
    } catch (error) {
      cause = error;
    }
  }
  const message = `This copy of libgjc has no library that loads on ${process.platform}-${process.arch}.`;
  throw new Error(message, cause === undefined ? {} : { cause });
}
