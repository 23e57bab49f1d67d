// The text of macOS's profile. Only a Mac can tell what it does: see test/services/harnesses/machine.test.js.
import { expect, test } from "vitest";
import { seatbeltCommand } from "../../src/adapters/seatbelt/sandbox.ts";

/** Its lines, with each parameter's path filled in. */
function linesOf(rules, network = { closedPorts: [5432] }) {
  const [, , text, ...rest] = seatbeltCommand([], {
    rules: Object.entries(rules).map(([path, access]) => ({ path, access })),
    network,
  });
  const paths = Object.fromEntries(rest.map((word) => word.split("=")));
  return text.replace(/\(param "(\w+)"\)/g, (_, name) => paths[name]).split("\n");
}
const pathsIn = (lines, start) =>
  lines.filter((line) => line.startsWith(start)).map((line) => /\((?:literal|subpath) ([^)]+)/.exec(line)[1]);

test("no path becomes part of a macOS profile's text", () => {
  const odd = '/work/a") (allow default';
  const [, , profile, ...rest] = seatbeltCommand(["/bin/true"], { rules: [{ path: odd, access: "read" }] });
  expect(profile).not.toContain("/work");
  expect(rest).toEqual(["-D", `P0=${odd}`, "/bin/true"]);
});

test("services are closed but for a list, the keychain among them, and so are other services' ports", () => {
  const lines = linesOf({ "/Users/a/work": "write" });
  expect(lines).toContain("(deny mach-lookup)");
  expect(lines).toContain('(deny network-outbound (remote ip "localhost:5432"))');
  expect(lines.join()).not.toMatch(/SecurityServer|securityd|dnssd|pasteboard/);
  expect(linesOf({ "/Users/a/Library/Keychains": "write" }).join()).toContain("SecurityServer");
  expect(linesOf({}, null).join()).toContain("dnssd");
});

test("no other process can be signalled or inspected, and no program starts unconfined", () => {
  const text = linesOf({}).join("\n");
  expect(text).toMatch(/\(deny signal process-info\*.*\n\(allow signal process-info\*.*same-sandbox/);
  expect(text).toMatch(/deny sysctl-read.*kern\.procargs/);
  expect(text).not.toContain("no-sandbox");
});

test("a hidden settings file looks absent, to a program that opens it and to one that looks first", () => {
  const absent = linesOf({ "/Users/a/.npmrc": "none" }).filter((line) => line.endsWith("(with errno ENOENT))"));
  expect(pathsIn(absent, "(deny file-read-data")).toEqual(["/Users/a/.npmrc"]);
  expect(pathsIn(absent, "(deny file-read-metadata file-test-existence")).toEqual(["/Users/a/.npmrc"]);
});

test("the folders above a work tree can be listed, and none around a read-only setting can be moved", () => {
  const lines = linesOf({ "/Users/a/.pi": "write", "/Users/a/.pi/agent/settings.json": "read" });
  expect(pathsIn(lines, "(allow file-read-data (require-all")).toEqual(["/Users/a", "/Users", "/"]);
  expect(pathsIn(lines, "(deny file-write-unlink")).toEqual(["/Users/a/.pi", "/Users/a/.pi/agent"]);
});
