import js from "@eslint/js";
import typescript from "typescript-eslint";

const globals = ["AbortController", "AbortSignal", "Buffer", "console", "process"];

export default typescript.config(
  js.configs.recommended,
  {
    files: ["tests/**/*.mjs"],
    languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, "readonly"])) },
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { varsIgnorePattern: "^_$" }],
    },
  },
  {
    files: ["bindings/node/src/**/*.ts"],
    extends: typescript.configs.strictTypeChecked,
    languageOptions: { parserOptions: { projectService: true } },
  },
);
