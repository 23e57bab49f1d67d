// Left alone, the bundler makes a file for each set of commands that share code, and `run` would load seventy.
import path from "node:path";

/** What starts often. Each of these loads only its own code. The other commands may load some more. */
const QUICK = [
  "run",
  "check/commands",
  "render/render",
  "render/hook",
  "wait",
  "steer",
  "logs",
  "completion/completion",
  "commands",
];

function reachedFrom(id, graph) {
  const reached = new Set([id]);
  for (const each of reached) for (const next of graph.getModuleInfo(each).importedIds) reached.add(next);
  return reached;
}

/** Puts each module of `run` with those that the same quick commands use. Such files cannot import each other in a circle. */
export function chunksOf(root) {
  let reached;
  function name(id, graph) {
    reached ??= ["../bin", ...QUICK].map((file) => reachedFrom(path.join(root, "src/cli", `${file}.ts`), graph));
    const [always, ...users] = reached.map((modules) => modules.has(id));
    if (always) return graph.getModuleInfo(id).isEntry ? null : "core";
    return users[0] ? `shared-${users.map(Number).join("")}` : null;
  }
  return { groups: [{ name, debugName: "shared" }], includeDependenciesRecursively: false };
}
