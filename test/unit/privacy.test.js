import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parse } from "smol-toml";
import { expect, onTestFinished, test, vi } from "vitest";
import { codexHarness } from "../../src/adapters/codex/harness.ts";
import { connect } from "../../src/adapters/github/client.ts";
import { placeOf } from "../../src/adapters/hosting/address.ts";
import { detect } from "../../src/adapters/hosting/detect.ts";
import { send } from "../../src/adapters/http/send.ts";
import { maskedForge, maskedTracker } from "../../src/run/publishing/masked.ts";
import { replay } from "../../src/run/record.ts";
import { secrecyOf, valuesIn } from "../../src/secrets/values.ts";
import { Secrets } from "../../src/secrets/secrets.ts";
import { RELEASES } from "../kit/release.js";

// No request leaves these tests.
vi.mock("../../src/adapters/http/send.ts", async (original) => ({
  ...(await original()),
  send: vi.fn(() => Promise.resolve({ status: 200, headers: new Headers(), text: '{"login":"me"}' })),
}));

function folderWith(files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-privacy-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text, { mode: 0o755 });
  }
  return folder;
}

const distinctIn = (file, text) => [
  ...new Set(valuesIn(file, text).flatMap((value) => (secrecyOf(value, true) === "distinct" ? [value.text] : []))),
];

test.each([
  [".envrc", "export DB_PWD=swordfishing # ours", "swordfishing"],
  [".env", 'ANYTHING="Summer-2024!"', "Summer-2024!"],
  [".env", "WORDS=correct-horse-battery-staple", "correct-horse-battery-staple"],
  [".env", "DATABASE_URL=postgres://app:dummy12chars@localhost/app", "dummy12chars"],
  ["secrets.json", '{"s3bucket2":{"id":"dummy12chars"}}', "dummy12chars"],
  ["database.yml", "production:\n  login: dummy12chars", "dummy12chars"],
  ["settings.xml", "<server><password>swordfishing</password></server>", "swordfishing"],
  ["local_settings.py", 'import base64url2\nSALT = "dummy12chars"', "dummy12chars"],
  [".npmrc", "//registry.example/:_authToken=dummy12chars", "dummy12chars"],
  ["master.key", "ZHVtbXkxMmNoYXJzMQ==", "ZHVtbXkxMmNoYXJzMQ=="],
])("in %s, %j holds a secret", (file, text, secret) => expect(distinctIn(file, text)).toEqual([secret]));

test("ordinary values are no secrets, and nor are names", () => {
  const values = `localhost development us-east-1 Europe/Berlin http://localhost:3000/api/v1 127.0.0.1:5432 en_US.UTF-8
    no-reply@example.com shop_development postgres://localhost/shop_test 86400000 ./data/uploads \${OTHER_S3BUCKET}`;
  const lines = values.split(/\s+/).map((value, index) => `OAUTH2CLIENT_${index}=${value}`);
  expect(distinctIn(".env", [...lines, "DB_PASSWORD=postgres", "AWS_S3BUCKET_NAME="].join("\n"))).toEqual([]);
});

test("a secret is masked in every field of an event", () => {
  const event = { type: "turn-ended", unheardOf: [{ file: "dummy12chars.txt" }], author: "dummy12chars" };
  expect(JSON.stringify(new Secrets({ DB_PWD: "dummy12chars" }).maskProse(event))).not.toContain("dummy12chars");
});

test("all text for a forge or a tracker is masked, but for people's own lines in a PR's body", async () => {
  const sent = [];
  const take = (...args) => Promise.resolve(sent.push(args.at(-1), ...args.filter((each) => typeof each === "string")));
  const thread = () => ({ add: take, edit: take });
  const secrets = new Secrets({ DB_PWD: "dummy12chars", OTHER_PASSWORD: "postgres" });
  const forge = maskedForge({ openPull: take, editPull: take, reply: take, setStatus: take, thread }, secrets);
  const tracker = maskedTracker({ create: take, thread }, secrets);
  const text = "Use dummy12chars";
  await forge.openPull({ title: text, body: text });
  await forge.reply(1, "d", "mark", text);
  await forge.setStatus({}, "commit", { state: "passed", summary: text });
  await forge.thread(1).add("mark", text);
  await tracker.thread("1").edit({}, "mark", text);
  await tracker.create(text, text);
  await forge.editPull({ body: "We run postgres.\r\nOld" }, { body: `We run postgres.\n${text}` });
  expect(JSON.stringify(sent)).not.toContain("dummy12chars");
  expect(sent).toContainEqual({ title: "Use ***", body: "Use ***" });
  expect(sent).toContainEqual({ body: "We run postgres.\nUse ***" });
});

test("what version 1 stored as pushing is read as the private defaults, and what a later release added is not", () => {
  const [first] = fs.readFileSync(path.join(RELEASES, "0.1.0/tickets/runs/waiting/record.jsonl"), "utf8").split("\n");
  const { config, pipeline } = JSON.parse(first);
  const reloaded = (more) => JSON.stringify({ seq: 2, at: "", type: "config-reloaded", config, pipeline, ...more });
  const remoteAfter = (...lines) => replay([first, ...lines], "old").state.config.remote;
  expect(config.remote).toEqual({ name: "origin", branch: true, record: true });
  expect(remoteAfter()).toEqual({ name: "origin", record: false });
  expect(remoteAfter(reloaded())).toEqual({ name: "origin", record: false });
  expect(remoteAfter(reloaded({ version: 2 }))).toEqual(config.remote);
  const off = { ...config, remote: { ...config.remote, branch: false } };
  expect(remoteAfter(reloaded({ config: off })).branch).toBe(false);
});

const siteAt = (remote, { env, forge, ssh = "exit 1" } = {}) => ({
  config: { forge: { type: "github", timeout: "30s", ...forge } },
  remote: [remote].flat(),
  fork: [],
  env: { PATH: folderWith({ ssh: `#!/bin/sh\n${ssh}\n` }), ...env },
});

test("an SSH alias with a dot is resolved, by the ssh that git uses", async () => {
  const site = siteAt("git@work.example:team/shop.git", { ssh: "echo hostname github.com" });
  expect([await detect(site), placeOf(site).url]).toEqual(["github", "https://github.com"]);
  const own = siteAt("git@github.example:team/shop.git", { ssh: '[ "$1" = -F ] && echo hostname github.com' });
  expect(placeOf({ ...own, sshCommand: "ssh -F other" }).url).toBe("https://github.com");
});

test("a host that may be an alias gets no token until the user names it", () => {
  const remote = "git@github.example:team/shop.git";
  expect(() => placeOf(siteAt(remote))).toThrow("sends no token there");
  expect(() => placeOf(siteAt(["https://github.example/team/shop", "https://github.com/team/shop"]))).toThrow(
    "no token",
  );
  expect(placeOf(siteAt(remote, { forge: { url: "https://github.example" } })).repo).toBe("team/shop");
});

test("GH_TOKEN goes to a server of one's own only if the user has named it", async () => {
  const me = (env) =>
    connect(siteAt("https://github.example/team/shop", { env: { GH_TOKEN: "made-up", ...env } }), { wait: 0 }).me();
  await expect(me()).rejects.toMatchObject({ fix: expect.stringContaining("GH_ENTERPRISE_TOKEN") });
  expect(send).not.toHaveBeenCalled();
  await me({ GH_HOST: "github.example" });
  expect(send.mock.calls[0][0].headers.authorization).toBe("Bearer made-up");
});

test("Codex gets no connector, plugin or MCP server", () => {
  const folder = folderWith({
    "home/config.toml": '[mcp_servers.drive]\ncommand = "drive"\n',
    ".codex/config.toml": '[mcp_servers.db]\ncommand = "db"\n',
  });
  const env = { CODEX_HOME: path.join(folder, "home") };
  const { argv } = codexHarness.launch({
    agent: {},
    access: "read",
    answerSchema: {},
    files: { folder },
    cwd: folder,
    env,
  });
  expect(parse(argv.filter((_, index) => argv[index - 1] === "--config").join("\n"))).toMatchObject({
    features: { apps: false, plugins: false },
    mcp_servers: { drive: { enabled: false }, db: { enabled: false } },
  });
});
