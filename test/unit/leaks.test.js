// Every secret here is a dummy.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { expect, test, vi } from "vitest";
import { openRepo } from "../../src/git/repo.ts";
import { maskedForge } from "../../src/run/publishing/masked.ts";
import { secretsAdded } from "../../src/run/publishing/scan.ts";
import { secretsInFile } from "../../src/secrets/added.ts";
import { Secrets } from "../../src/secrets/secrets.ts";
import { secretsOf } from "../../src/workspace/copies/copied-secrets.ts";
import { NEEDS } from "../../src/workspace/sandbox/registries.ts";
import { project } from "../kit/project.js";
import { madeUpToken } from "./catalog/branch.js";

const TOKEN = "dummy-9f8e/7d6c5b4a39281706";
const secrets = new Secrets({ API_TOKEN: TOKEN });
const binary = (text) => Buffer.from(`DB\0\x01\xfftoken${text}\0`, "latin1");
const zipped = (text) =>
  Buffer.concat([Buffer.from("PK\x03\x04"), Buffer.alloc(26), zlib.deflateRawSync(text), binary("")]);

test.for([
  ["a binary file", binary(TOKEN)],
  ["UTF-16", Buffer.from(`a ${TOKEN}`, "utf16le")],
  ["a gzip file", zlib.gzipSync(TOKEN.repeat(9))],
  ["a zip file in a gzip file", zlib.gzipSync(zipped(TOKEN.repeat(9)))],
  ["Base64", Buffer.from(btoa(`user:${TOKEN}!`))],
  ["an address", Buffer.from(`https://a.example/?t=${encodeURIComponent(TOKEN)}`)],
  ["the end of a large file", Buffer.concat([Buffer.alloc(17 * 1024 * 1024), Buffer.from(TOKEN)])],
])("a known secret is found in %s, unless it was there before", async ([, bytes]) => {
  expect(await secretsInFile("a", bytes, undefined, secrets)).not.toEqual([]);
  expect(await secretsInFile("a", bytes, async () => [bytes], secrets)).toEqual([]);
});

test("a credential that gantry does not know is found between NUL bytes", async () => {
  expect(await secretsInFile("a", binary(`\0${madeUpToken}`))).toEqual([{ rule: "github", line: 1 }]);
});

test("a commit is scanned in its binary files, its files in Git LFS and its names", async () => {
  const p = project();
  const oid = createHash("sha256").update(binary(TOKEN)).digest("hex");
  const stored = path.join(p.root, ".git/lfs/objects", oid.slice(0, 2), oid.slice(2, 4));
  fs.mkdirSync(stored, { recursive: true });
  fs.writeFileSync(path.join(stored, oid), binary(TOKEN));
  const files = {
    "clean.db": binary("nothing").toString(),
    [`${TOKEN}.txt`]: "",
    "large.bin": `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 38\n`,
    "seed.db": binary(TOKEN).toString(),
  };
  p.commit("Add data", files);
  const state = { config: { rules: { madeUpSecrets: [] } }, consents: { protected: new Set() } };
  const run = { repo: await openRepo(p.root, p.env), secrets, state };
  const leaks = await secretsAdded(run, "HEAD~1", "HEAD", Object.keys(files));
  expect(leaks.map((leak) => leak.path)).toEqual(Object.keys(files).slice(1));
});

test("a key in a large copied file is known, and the file's other values are not", async () => {
  const p = project({ files: { ".gitignore": "seed.json\n" } });
  const rows = Array.from({ length: 5000 }, (_, index) => ({ id: `row-9f8e7d6c5b${index}` }));
  p.write({ "seed.json": JSON.stringify({ rows, apiKey: TOKEN }, null, 2) });
  const config = { worktree: { copy: ["seed.json"] } };
  const known = await secretsOf({}, await openRepo(p.root, p.env), { config, base: "HEAD" });
  expect([known.occurIn(TOKEN), known.occurIn(rows[0].id)]).toEqual([true, false]);
});

test("a picture that holds a secret is not uploaded", async () => {
  const attach = vi.fn(async () => "url");
  const upload = (bytes) => maskedForge({ attach }, secrets).attach({}, { name: "a.png", type: "image/png", bytes });
  await expect(upload(binary(TOKEN))).rejects.toThrow("a.png holds a secret");
  expect(attach).not.toHaveBeenCalled();
  expect(await upload(binary("nothing"))).toBe("url");
});

const SETTINGS = NEEDS.flatMap((each) => each.settings?.({ HOME: "/home/me" }) ?? []);

test.for([
  [
    ".npmrc",
    "//a.example/:_authToken=DUMMY\nregistry=https://auth.example/ # DUMMY\nmine=DUMMY",
    "registry=https://auth.example/\n",
  ],
  [".npmrc", "@shop:registry=https://me:DUMMY@a.example/?key=DUMMY\n;old=DUMMY", "@shop:registry=https://a.example/\n"],
  [".yarnrc", '"@shop:registry" "https://a.example"\nmine "DUMMY"', '"@shop:registry" "https://a.example"'],
  [".yarnrc.yml", "npmScopes: {shop: {npmRegistryServer: https://a.example, npmAuthIdent: DUMMY}}", "a.example"],
  [".bunfig.toml", '[install.scopes]\nshop = { url = "https://a.example", username = "DUMMY" }', "a.example"],
  [
    ".pip/pip.conf",
    "[global]\nindex-url = https://me:DUMMY@a.example/simple\nmine = DUMMY",
    "index-url = https://a.example/simple",
  ],
  [".pip/pip.conf", "DUMMY", ""],
  [".config/uv/uv.toml", '[[index]]\nurl = "https://a.example"\n[config-settings]\na = "DUMMY"', "a.example"],
  [".cargo/config.toml", '[env]\nSTRIPE = "DUMMY"\n[registries.shop]\nindex = "https://a.example"', "a.example"],
  [
    ".config/go/env",
    "GOPROXY=https://a.example\nGOFLAGS=-ldflags=-X=a.b=DUMMY\nGOFLAGS=-mod=mod",
    "a.example\nGOFLAGS=-mod=mod",
  ],
  [".gemrc", ":sources:\n- https://DUMMY@a.example\n:github: DUMMY", "https://a.example"],
  [".gradle/gradle.properties", "org.gradle.jvmargs=-Xmx2g -Ddb=DUMMY\ngpr.pat=a\\\n DUMMY", "jvmargs=-Xmx2g"],
  [
    ".gradle/init.gradle",
    "def a = 'DUMMY'\nallprojects { repositories { maven { url 'https://a.example' } } }",
    "'https://a.example'",
  ],
  [
    ".m2/settings.xml",
    "<settings><!-- DUMMY --><mirrors><mirror><url>https://a.example</url></mirror></mirrors><profiles><profile><properties><db>DUMMY</db></properties></profile></profiles></settings>",
    "<url>https://a.example</url>",
  ],
  [
    ".nuget/NuGet/NuGet.Config",
    '<configuration><config><add key="a" value="DUMMY" /></config><packageSources><add key="shop" value="https://a.example" /></packageSources></configuration>',
    '<add key="shop" value="https://a.example"',
  ],
  [".config/mise/config.toml", '[tools]\nnode = "20"\n[env]\nSTRIPE = "DUMMY"', 'node = "20"'],
])("of ~/%s, only harmless settings are shown: %j", async ([file, text, kept]) => {
  const shown = await SETTINGS.find((each) => each.path === `/home/me/${file}`).harmless(text);
  expect(shown.text).not.toContain("DUMMY");
  expect(shown).toEqual({ text: expect.stringContaining(kept), isWhole: false });
});
