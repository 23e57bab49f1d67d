import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { type Env, inHome, inXdg } from "../../system/env.ts";
import type { SandboxNeeds } from "../sandbox.ts";

const workspaceOf = (env: Env): string => env.GOPATH?.split(path.delimiter)[0] || inHome(env, "go");

export const sandbox: SandboxNeeds = {
  usedBy: /\bgo\.mod$|\bgo (?:run|install|test|mod)\b/m,
  // Not storage.googleapis.com, to which the proxy sends some large modules: anybody can own a bucket there.
  hosts: ["proxy.golang.org", "sum.golang.org"],
  registries: /^GO(?:PROXY|SUMDB)=.*/gm,
  places: (env) => [
    // It may also hold the user's other projects.
    { path: workspaceOf(env), use: "cache", variable: "GOPATH" },
    { path: env.GOMODCACHE ?? path.join(workspaceOf(env), "pkg/mod"), use: "cache", variable: "GOMODCACHE" },
    { path: env.GOCACHE ?? inXdg(env, "CACHE", "go-build"), use: "cache", variable: "GOCACHE" },
    ...placesFor("seed", [
      env.GOMODCACHE ?? path.join(workspaceOf(env), "pkg/mod"),
      env.GOCACHE ?? inXdg(env, "CACHE", "go-build"),
    ]),
    ...placesFor("read", [inHome(env, ".goenv"), inHome(env, ".gvm")]),
  ],
  settings: (env) =>
    [inXdg(env, "CONFIG", "go/env"), inHome(env, "Library/Application Support/go/env")].map((file) => ({
      path: file,
      variable: "GOENV",
    })),
  loginFiles: (env) => [inHome(env, ".netrc")],
};
