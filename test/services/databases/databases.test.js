// The servers that `init` writes, with the real programs, in the sandbox. The agents are scripted.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { ends, project } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { done } from "../../kit/script.js";
import { nodeTest, shopSample } from "../../kit/shop.js";
import { DATABASE_PROGRAMS } from "./install.mjs";

const CONFIG = ".gantry/config.yaml";
const env = { PATH: DATABASE_PROGRAMS + path.delimiter + process.env.PATH };
const sandboxPaths = { read: [path.dirname(DATABASE_PROGRAMS)] };

/** PostgreSQL and MySQL refuse to run as root. */
const USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

function asOrdinaryUser(p) {
  const spawnGantry = p.spawn.bind(p);
  p.spawn = (args, options) => spawnGantry(args, { ...USER, ...options });
  p.git = (...args) => execFileSync("git", args, { ...USER, cwd: p.root, env: p.env, encoding: "utf8" }).trimEnd();
  if (USER.uid) execFileSync("chown", ["-R", `${USER.uid}:${USER.gid}`, p.top]);
}

/** A project with the checks and `worktree` that `init` finds for it. */
async function initialised({ files, script, more = (worktree) => worktree }) {
  const p = project({ sample: shopSample, files, script, env });
  p.write({ [CONFIG]: null });
  await p.ok("init", "--yes");
  const { checks, worktree } = parse(p.read(CONFIG));
  p.configure({ sandbox: "required", sandboxPaths, checks, worktree: more(worktree), strength: { faults: 2 } });
  p.commit("Configure");
  return p;
}

describe.skipIf(process.env.QUICK)("a database in the copy", () => {
  test.for([
    [
      "MySQL",
      {
        image: "mysql:8",
        ports: ["33061:3306"],
        environment: ["MYSQL_DATABASE=shop", "MYSQL_USER=till", "MYSQL_PASSWORD=test"],
      },
      "mysql --no-defaults -h 127.0.0.1 -P 33061 -u till -ptest shop -e 'CREATE TABLE once (n int)'",
    ],
    ["Redis", { image: "redis:7-alpine" }, 'test "$(redis-cli incr once)" = 1'],
    [
      "MariaDB",
      {
        image: "mariadb:11",
        environment: { MARIADB_DATABASE: "shop", MARIADB_USER: "till", MARIADB_PASSWORD: "test" },
      },
      "mariadb --no-defaults -h 127.0.0.1 -u till -ptest shop -e 'CREATE TABLE once (n int)'",
    ],
    ["MongoDB", { image: "mongo:7" }, "test -f .servers/mongodb/WiredTiger && mkdir .servers/mongodb/once"],
  ])("%s from a Compose file is new for each check", async ([, service, once]) => {
    const p = await initialised({ files: { "compose.yaml": JSON.stringify({ services: { db: service } }) } });
    const { worktree } = parse(p.read(CONFIG));
    p.configure({
      sandbox: "required",
      sandboxPaths,
      checks: { one: once, two: once },
      worktree: { ...worktree, setup: "true" },
    });
    asOrdinaryUser(p);
    const { findings } = await p.json("doctor");
    const checks = findings.filter(({ name }) => name.startsWith("check"));
    expect(checks, JSON.stringify(checks)).toMatchObject([{ status: "ok" }, { status: "ok" }]);
  });

  test("PostgreSQL serves two runs at once, with a migration, a page and faults, and the user's own is untouched", async () => {
    const url = "postgres://shop@127.0.0.1:54329/shop";
    const service = { image: "postgres:16", ports: ["54329:5432"], env: { POSTGRES_USER: "shop" } };
    const steps = [{ run: "npm run migrate" }, { run: "npm test" }];
    const job = { services: { db: service }, env: { DATABASE_URL: url }, steps };
    const shop = (view) => `import { execFileSync } from "node:child_process";
const sql = (text) => execFileSync("psql", ["${url}", "-qAtc", text], { encoding: "utf8" }).trim();
export const sum = (list) => list.reduce((a, b) => a + b, 0);
export function view(id) {
  ${view}
}\n`;
    const page = `import http from "node:http";
import { view } from "./src/shop.js";
http.createServer((request, reply) => reply.end(request.url === "/" ? "" : "<p>" + view(1) + "</p>")).listen(8123);\n`;
    const p = await initialised({
      files: {
        ".github/workflows/ci.yml": JSON.stringify({ on: "pull_request", jobs: { job } }),
        "package.json": JSON.stringify({
          type: "module",
          scripts: { test: "node --test", migrate: 'cat migrations/*.sql | psql -v ON_ERROR_STOP=1 "$DATABASE_URL"' },
        }),
        "migrations/1.sql": "CREATE TABLE posts (id int); INSERT INTO posts VALUES (1), (2);\n",
        "src/shop.js": shop('return sql("SELECT count(*) FROM posts WHERE id = " + id) + " post";'),
        "page.js": page,
      },
      more: ({ servers, ...rest }) => ({
        ...rest,
        copy: ["env.local"],
        servers: { ...servers, web: { run: "node page.js", ready: "curl -fs http://127.0.0.1:8123/" } },
      }),
      script: {
        "write-tests": [
          {
            write: {
              "test/views.test.js": nodeTest(
                "counts views",
                'assert.equal(await (await fetch("http://127.0.0.1:8123/post")).text(), "<p>1 view</p>");',
              ),
            },
            answer: done({
              proofs: [{ ac: "AC-1", command: "node --test test/views.test.js", expect: "counts views" }],
            }),
          },
        ],
        implement: [
          {
            write: {
              "migrations/2.sql": "ALTER TABLE posts ADD views int DEFAULT 0;\n",
              "src/shop.js": shop(
                'sql("UPDATE posts SET views = views + 1 WHERE id = " + id);\n  return sql("SELECT sum(views) FROM posts") + " view";',
              ),
            },
            sh: `psql ${url} -f migrations/2.sql && "$GANTRY_SERVERS/restart" web && curl -fs http://127.0.0.1:8123/post | grep -q view || exit 5`,
          },
        ],
      },
    });
    p.write({ "env.local": `DATABASE_URL=${url}\n` });

    const own = path.join(p.top, "own");
    fs.mkdirSync(own);
    asOrdinaryUser(p);
    const { run: start } = parse(p.read(CONFIG)).worktree.servers.postgres;
    const server = spawn("sh", ["-c", start], { ...USER, cwd: own, env: p.env, stdio: "ignore" });
    onTestFinished(() => server.kill("SIGINT"));
    const sql = (text) => execFileSync("psql", [url, "-qAtc", text], { env: p.env, encoding: "utf8", stdio: "pipe" });
    await until("the user's database", () =>
      Promise.resolve("SELECT 1")
        .then(sql)
        .catch(() => false),
    );
    sql("CREATE TABLE posts (id int); INSERT INTO posts VALUES (7);");

    for (const run of await Promise.all([p.run(), p.run("--name", "other")])) {
      expect([ends(run, "ready").criteria[0].result, run.strength.caught > 0]).toEqual(["proven", true]);
      expect(p.git("diff", "--name-only", "main", run.branch).split("\n")).toEqual([
        "migrations/2.sql",
        "src/shop.js",
        "test/views.test.js",
      ]);
    }
    expect(sql("SELECT * FROM posts")).toBe("7\n");
    expect(await p.ok("pr", "halve")).not.toContain(".servers");
  });
});
