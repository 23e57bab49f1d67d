export { programOf } from "../../src/cli/commands.ts";
export { exampleLines } from "../../src/cli/usage/examples.ts";
export { configSchema } from "../../src/config/schema.ts";
