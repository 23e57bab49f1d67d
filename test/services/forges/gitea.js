// A real Gitea on loopback, and what people do there, under the names that the stand-ins' Hub uses.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { until } from "../../kit/scratch.js";
import { freePort } from "../port.js";
import { GITEA } from "./install.mjs";

const STATES = { passed: "success", failed: "failure", pending: "pending" };

export async function startGitea() {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-gitea-"));
  const url = `http://127.0.0.1:${await freePort()}`;
  // Gitea refuses to run as root.
  const owner = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const user = process.getuid() === 0 ? "nobody" : os.userInfo().username;
  const settings = {
    "": { RUN_USER: user, WORK_PATH: top },
    server: {
      HTTP_ADDR: "127.0.0.1",
      HTTP_PORT: new URL(url).port,
      ROOT_URL: `${url}/`,
      DISABLE_SSH: true,
      OFFLINE_MODE: true,
    },
    database: { DB_TYPE: "sqlite3", SQLITE_JOURNAL_MODE: "WAL", SQLITE_TIMEOUT: 20_000 },
    security: { INSTALL_LOCK: true, PASSWORD_HASH_ALGO: "pbkdf2$1000$32" },
    // Small, so that lists are paged.
    api: { MAX_RESPONSE_ITEMS: 3 },
    log: { LEVEL: "Error" },
    cron: { ENABLED: false },
    "cron.update_checker": { ENABLED: false },
    indexer: { ISSUE_INDEXER_TYPE: "db" },
  };
  const section = ([name, keys]) =>
    `${name && `[${name}]\n`}${Object.entries(keys)
      .map(([key, value]) => `${key} = ${value}\n`)
      .join("")}`;
  fs.mkdirSync(`${top}/custom/conf`, { recursive: true });
  fs.writeFileSync(`${top}/custom/conf/app.ini`, Object.entries(settings).map(section).join(""));
  // A copy, since that user may not be able to reach the checkout.
  const program = path.join(top, "gitea");
  fs.copyFileSync(GITEA, program);
  if (owner.uid) execFileSync("chown", ["-R", "65534:65534", top]);
  const options = {
    ...owner,
    cwd: top,
    env: { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: top, USER: user, GITEA_WORK_DIR: top, GOGC: "800" },
  };
  const gitea = (...args) => execFileSync(program, args, { ...options, encoding: "utf8" });
  gitea("migrate");
  const created = gitea(
    "admin",
    "user",
    "create",
    "--username=team",
    "--random-password",
    "--must-change-password=false",
    "--email=team@example.com",
    "--admin",
    "--access-token",
  );
  const tokens = { team: /[0-9a-f]{40}/.exec(created)[0] };
  const server = spawn(program, ["web"], { ...options, stdio: "ignore" });
  await until("Gitea", () =>
    fetch(`${url}/api/healthz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );

  async function call(as, method, route, body, authorization = `token ${tokens[as]}`) {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${route}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return text === "" ? undefined : JSON.parse(text);
  }
  for (const username of ["bot", "maintainer", "outsider"]) {
    const password = "made-up-password-1A";
    await call("team", "POST", "/admin/users", {
      username,
      password,
      email: `${username}@example.com`,
      must_change_password: false,
    });
    const basic = `Basic ${btoa(`${username}:${password}`)}`;
    const reading = { name: "reading", scopes: ["read:user", "read:repository", "read:issue"] };
    if (username === "bot") tokens.reading = (await call(username, "POST", "/users/bot/tokens", reading, basic)).sha1;
    tokens[username] = (
      await call(username, "POST", `/users/${username}/tokens`, { name: "test", scopes: ["all"] }, basic)
    ).sha1;
  }

  let count = 0;
  return {
    url,
    async repository({ empty = false } = {}) {
      const name = `shop-${(count += 1)}`;
      await call("team", "POST", "/user/repos", { name, auto_init: !empty, default_branch: "main" });
      for (const each of ["bot", "maintainer"])
        await call("team", "PUT", `/repos/team/${name}/collaborators/${each}`, { permission: "write" });
      return new Repository({ url, name, call, tokens });
    },
    async stop() {
      server.kill("SIGKILL");
      await new Promise((resolve) => server.once("exit", resolve));
      fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

class Repository {
  constructor({ url, name, call, tokens }) {
    Object.assign(this, { url, tokens, name: "Gitea", hub: this, slug: name, misfits: [], reference: String });
    this.api = (as, method, route, body, owner = "team") => call(as, method, `/repos/${owner}/${name}${route}`, body);
    this.config = { forge: { type: "gitea", url, repo: `team/${name}` } };
    this.env = { GITEA_TOKEN: tokens.bot };
    this.fork = `${url}/bot/${name}.git`;
  }

  remote(owner = "team", as = "bot") {
    return `${this.url.replace("//", `//${as}:${this.tokens[as]}@`)}/${owner}/${this.slug}.git`;
  }

  async branch(name, { fork = false } = {}) {
    if (fork) await this.api("bot", "POST", "/forks", {});
    const file = { content: btoa("one\ntwo\n"), new_branch: name, branch: "main" };
    return (await this.api("bot", "POST", `/contents/calc.sh`, file, fork ? "bot" : "team")).commit.sha;
  }

  async openIssue({ title = "Division", text = "", by = "outsider" } = {}) {
    return (await this.api(by, "POST", "/issues", { title, body: text })).number;
  }

  say(by, number, body) {
    return this.api(by, "POST", `/issues/${number}/comments`, { body });
  }

  async label(by, number, name) {
    this.labels ??= new Map();
    if (!this.labels.has(name))
      this.labels.set(name, (await this.api("team", "POST", "/labels", { name, color: "#888888" })).id);
    await this.api(by, "POST", `/issues/${number}/labels`, { labels: [this.labels.get(name)] });
  }

  async edit(number, body) {
    // Its clock has whole seconds.
    await new Promise((resolve) => setTimeout(resolve, 2100));
    await this.api("outsider", "PATCH", `/issues/${number}`, { body });
  }

  /** In a private repository, where a file is served only with a token. */
  async upload(number, name, bytes) {
    await this.api("team", "PATCH", "", { private: true });
    const body = new FormData();
    body.set("attachment", new Blob([bytes]), name);
    const headers = { authorization: `token ${this.tokens.maintainer}` };
    const reply = await fetch(`${this.url}/api/v1/repos/team/${this.slug}/issues/${number}/assets`, {
      method: "POST",
      headers,
      body,
    });
    return (await reply.json()).browser_download_url;
  }

  require(names) {
    const rule = { rule_name: "main", enable_status_check: true, status_check_contexts: names };
    return this.api("team", "POST", "/branch_protections", rule);
  }

  /** gantry's settings keep the old name. */
  transfer(owner) {
    return this.api("team", "POST", "/transfer", { new_owner: owner });
  }

  close(number) {
    return this.api("maintainer", "PATCH", `/issues/${number}`, { state: "closed" });
  }

  block(number, index) {
    return this.api("maintainer", "POST", `/issues/${number}/dependencies`, { index, owner: "team", repo: this.slug });
  }

  end(number, state, style = "merge") {
    if (state === "closed") return this.close(number);
    // It refuses while it is still testing the merge.
    return until("the merge", () =>
      this.api("maintainer", "POST", `/pulls/${number}/merge`, { Do: style }).then(
        () => true,
        () => false,
      ),
    );
  }

  review(by, number, { verdict, text = "", file, line, comment }) {
    const event = { approved: "APPROVED", changes: "REQUEST_CHANGES" }[verdict] ?? "COMMENT";
    return this.api(by, "POST", `/pulls/${number}/reviews`, {
      event,
      body: text,
      comments: file ? [{ path: file, new_position: line, body: comment }] : [],
    });
  }

  setCheck(sha, context, state, { summary } = {}) {
    return this.api("maintainer", "POST", `/statuses/${sha}`, { context, state: STATES[state], description: summary });
  }

  comments(number) {
    return this.api("team", "GET", `/issues/${number}/comments`);
  }

  allPulls() {
    return this.api("team", "GET", "/pulls?state=all");
  }
}
