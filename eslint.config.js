import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

const SQUEEZED = [
  { selector: "ObjectExpression > SpreadElement > ObjectExpression", message: "Write the properties out." },
  {
    selector: "VariableDeclarator[id.type=ArrayPattern] > ArrayExpression.init:not(:has(> SpreadElement))",
    message: "Declare one name at a time.",
  },
];

export default defineConfig(
  { ignores: ["dist", ".services"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { "no-restricted-syntax": ["error", ...SQUEEZED] } },
  {
    files: ["src/**/*.ts", "viewer/**/*.{ts,tsx}"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ["src/**/*.ts"],
    ignores: [
      "src/launcher.ts",
      "src/bin.ts",
      "src/programs/acp-bridge.ts",
      "src/programs/sandbox-relay.ts",
      "src/programs/with-servers.ts",
      "src/programs/sandbox-trial.ts",
      "src/system/processes.ts",
    ],
    rules: {
      "no-restricted-globals": ["error", { name: "process", message: "Take what you need as an argument." }],
    },
  },
  {
    files: ["viewer/**/*.{ts,tsx}"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...SQUEEZED,
        {
          selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Text must never become markup.",
        },
      ],
    },
  },
  {
    files: ["src/engine/**/*.ts"],
    rules: { "no-restricted-globals": ["error", "process", "Date", "performance", "setTimeout"] },
  },
);
