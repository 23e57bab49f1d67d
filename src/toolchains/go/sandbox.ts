import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { type Env, inHome, inXdg } from "../../system/env.ts";
import { likeRbenv } from "../installations.ts";
import type { SandboxNeeds } from "../sandbox.ts";
import { keepingLines } from "../settings.ts";

// GOFLAGS is one of them only while it has only these flags: `-ldflags` can hold a key.
const goEnv = keepingLines(String.raw`
  GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|VCS|TOOLCHAIN|111MODULE|EXPERIMENT|OS|ARCH|AMD64|ARM) CGO_ENABLED CC CXX
  GOFLAGS(?==(\s*-(mod|tags|count|p|buildvcs|trimpath|modcacherw|race|v)(=[\w,]+)?)*$)`);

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
  ],
  managers: (env) => [
    likeRbenv(inHome(env, ".goenv")),
    { root: inHome(env, ".gvm"), parts: ["{bin,scripts}"], installations: ["gos/*"] },
  ],
  settings: (env) =>
    [inXdg(env, "CONFIG", "go/env"), inHome(env, "Library/Application Support/go/env")].map((file) => ({
      path: file,
      variable: "GOENV",
      harmless: goEnv,
    })),
  loginFiles: (env) => [inHome(env, ".netrc")],
};
