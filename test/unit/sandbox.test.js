import { expect, test } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { refuseMisplacedServices } from "../../src/workspace/copies/misplaced.ts";
import { portsNamedIn } from "../../src/workspace/network/allowed.ts";
import { routeTo } from "../../src/workspace/network/route.ts";
import { emptyFolders } from "../../src/workspace/sandbox/home.ts";

test("other disks and other people's home folders are hidden", () => {
  const hidden = emptyFolders({ HOME: "/home/me" }).map(({ path }) => path);
  expect(hidden).toEqual(expect.arrayContaining(["/home", "/mnt", "/media", "/srv"]));
});

test("settings name loopback ports, by an address, a scheme or a key", () => {
  const text =
    "A=http://localhost:81/\nB=redis://127.0.0.1/0\nPGPORT=82\nPORT=83\nC=http://db.example:84\nD=notlocalhost:85";
  expect(portsNamedIn(text).sort()).toEqual([6379, 81, 82]);
});

test.for(["example.com", "badexample.com", "a.example.com.evil.test"])(
  "*.example.com does not allow %s",
  async (host) => {
    const route = await routeTo({ allow: ["*.example.com"], upstream: {} }, { host, port: 443 }, true);
    expect(route).toEqual({ kind: "refused", needs: host });
  },
);

test.for([
  ["npm ci && npm run build 2>&1", false],
  ["a & b & wait", false],
  ["cp docker/env .env && curl 'x?a&b'", false],
  ["node db.js &", true],
  ["npm ci; docker-compose up -d", true],
])("a setup of %s needs worktree.services: %s", async ([setup, needs]) => {
  const checked = refuseMisplacedServices(configSchema.parse({ version: 1, worktree: { setup } }));
  await (needs ? expect(checked).rejects.toThrow() : expect(checked).resolves.toBeUndefined());
});
