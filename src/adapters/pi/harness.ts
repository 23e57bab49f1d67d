import path from "node:path";
import type { Access, Harness } from "../../ports/harness.ts";
import { commandOf, option } from "../agents/command-line.ts";
import { ANY_PROVIDER_ENV } from "../agents/providers.ts";
import { streamed } from "../agents/stream.ts";
import { ANSWER_TOOL, events, translate } from "./events.ts";
import { piHome } from "./home.ts";

const READ = `read,grep,find,ls,${ANSWER_TOOL}`;
const TOOLS: Record<Access, string> = { read: READ, run: `${READ},bash`, write: `${READ},bash,edit,write` };

export const piHarness: Harness = {
  ...streamed({ title: "Pi", logIn: "run `pi` and use /login, or set your provider's key", events, translate }),
  ...piHome,
  tested: "1.11.0",
  env: [
    "PI_CODING_AGENT_DIR",
    "PI_PACKAGE_DIR",
    "PI_OFFLINE",
    "PI_TELEMETRY",
    "PI_CACHE_RETENTION",
    ...ANY_PROVIDER_ENV,
  ],
  install:
    "install it with `npm install -g @earendil-works/pi-coding-agent` on Node 22.19 or later, then run `pi` once to log in",
  idleArgs: ["--offline", "--no-extensions", "--list-models"],
  program: (agent, checkout) => commandOf("pi", agent, checkout)[0],
  takesSchema: () => true,
  launch({ agent, access, answerSchema, files, checkout, assets, session }) {
    const schemaFile = path.join(files.folder, "schema.json");
    return {
      argv: [
        ...commandOf("pi", agent, checkout),
        ...["--print", "--mode", "json", "--tools", TOOLS[access]],
        // A branch's extensions are code that Pi would run unasked.
        ...["--no-extensions", "--extension", path.join(assets, "harnesses/pi-answer.js")],
        ...option("--model", agent.model),
        ...option("--thinking", agent.effort),
        ...option("--session", session),
        ...(agent.args ?? []),
      ],
      env: { GANTRY_ANSWER_SCHEMA: schemaFile, PI_SKIP_VERSION_CHECK: "1" },
      inputs: { [schemaFile]: JSON.stringify(answerSchema) },
    };
  },
};
