export { programOf } from "../../src/cli/commands.ts";
export { configSchema } from "../../src/config/schema.ts";
