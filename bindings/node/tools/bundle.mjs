// Writes the package's JavaScript and manifest into a directory. Usage: bundle.mjs DIRECTORY
import { buildSync } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

const source = fileURLToPath(new URL("..", import.meta.url));
const directory = resolve(process.argv[2]);
const common = { absWorkingDir: source, entryPoints: ["src/index.ts"], bundle: true, platform: "node" };

// One file loads much faster than twenty.
buildSync({ ...common, external: ["*.node"], target: "node18", outfile: join(directory, "dist/index.js") });

// `import` and `require` share that file, and so its classes. Node would otherwise parse it twice, to find the names.
const { outputs } = buildSync({
  ...common,
  external: ["*.node"],
  format: "esm",
  write: false,
  metafile: true,
}).metafile;
writeFileSync(
  join(directory, "dist/index.mjs"),
  `import { createRequire } from "node:module";
const libgjc = createRequire(import.meta.url)("./index.js");
export const { ${Object.values(outputs)[0].exports.join(", ")} } = libgjc;
export default libgjc;
`,
);

if (directory !== resolve(source)) {
  const manifest = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  delete manifest.scripts;
  delete manifest.files;
  writeFileSync(join(directory, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}
