// With no variable, the token is that of the forge's own command. gh, glab and tea are real, and talk to loopback alone.
import { execFile } from "node:child_process";
import fs from "node:fs";
import https from "node:https";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { hosting } from "../../../src/adapters/hosting/hosting.ts";
import { startGitea } from "./gitea.js";
import { LOGIN_TOOLS } from "./install.mjs";
import { azure } from "./stand-ins/azure.js";
import { github } from "./stand-ins/github.js";
import { gitlab } from "./stand-ins/gitlab.js";
import { standIn, TOKEN } from "./stand-ins/server.js";

const QUIET = {
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_TELEMETRY: "false",
  GLAB_CHECK_UPDATE: "false",
  GLAB_SEND_TELEMETRY: "false",
  DO_NOT_TRACK: "1",
};

function newHome() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-login-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const env = { ...QUIET, HOME: home, PATH: `${home}:${LOGIN_TOOLS}:/usr/bin:/bin` };
  function write(file, text, mode = 0o600) {
    fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
    fs.writeFileSync(path.join(home, file), text, { mode });
  }
  const run = (program, ...args) => promisify(execFile)(program, args, { env, cwd: home });
  async function userOn(forge) {
    const site = { config: { forge: { ...forge, timeout: "20s" } }, remote: [], fork: [], env };
    return (await hosting.forge(site, { wait: 0 }).access()).user;
  }
  return { home, env, write, run, userOn };
}

async function open(service) {
  const stage = await standIn(service);
  onTestFinished(stage.stop);
  return { ...stage, host: new URL(stage.url).host };
}

test("the real gh gives the token of this host, and not that of another", async () => {
  const { config, host } = await open(github);
  const { write, userOn } = newHome();
  const login = (name, token) =>
    `"${name}":\n  user: bot\n  oauth_token: ${token}\n  users: { bot: { oauth_token: ${token} } }\n`;
  write(".config/gh/config.yml", 'version: "1"\n');
  write(".config/gh/hosts.yml", login("other.invalid", "other"));
  await expect(userOn(config.forge)).rejects.toThrow(/no token/);
  write(".config/gh/hosts.yml", login("other.invalid", "other") + login(host, TOKEN));
  expect(await userOn(config.forge)).toBe("bot");
});

test("the real glab gives a stored token", async () => {
  const { config, host } = await open(gitlab);
  const { run, userOn } = newHome();
  await expect(userOn(config.forge)).rejects.toThrow(/no token/);
  await run("glab", "config", "set", "token", TOKEN, "--host", host);
  expect(await userOn(config.forge)).toBe("bot");
});

test("the real glab renews a browser login that has run out", async () => {
  const { config, url } = await open(gitlab);
  const { home, env, write, run, userOn } = newHome();
  // It renews only over TLS.
  const name = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  await run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "cert", ...name);
  const [key, cert] = ["key", "cert"].map((file) => fs.readFileSync(path.join(home, file)));
  const server = https.createServer({ key, cert }, (_, response) => {
    const renewed = { access_token: TOKEN, refresh_token: "next", token_type: "Bearer", expires_in: 7200 };
    response.setHeader("content-type", "application/json").end(JSON.stringify(renewed));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${server.address().port}`;
  env.SSL_CERT_FILE = path.join(home, "cert");
  const login = {
    token: "old",
    client_id: "made-up",
    is_oauth2: "true",
    oauth2_refresh_token: "first",
    oauth2_expiry_date: "01 Jan 20 00:00 UTC",
  };
  write(
    ".config/glab-cli/config.yml",
    `hosts:\n  ${host}:\n${Object.entries(login)
      .map(([name, value]) => `    ${name}: "${value}"\n`)
      .join("")}`,
  );
  expect(await userOn({ ...config.forge, url: `https://${host}`, api: `${url}/api/v4` })).toBe("bot");
});

test("the real tea's login on the real Gitea is used", async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  const { config, url, tokens } = await gitea.repository();
  const { run, userOn } = newHome();
  await run("tea", "login", "add", "--name", "here", "--url", url, "--token", tokens.bot);
  expect(await userOn(config.forge)).toBe("bot");
});

test.each([
  ["az", { ...azure, authorization: `Bearer ${TOKEN}` }, "account get-access-token"],
  ["glab", gitlab, "config get token --host 127.0.0.1"],
])(
  "a script that stands in for %s, or for a version with no helper, gives the token",
  async (program, service, words) => {
    const { config } = await open(service);
    const { write, userOn } = newHome();
    write(program, `#!/bin/sh\ncase "$*" in "${words}"*) echo ${TOKEN} ;; *) exit 1 ;; esac\n`, 0o755);
    expect(await userOn(config.forge)).toBe("bot");
  },
);
