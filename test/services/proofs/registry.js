// A stand-in for the npm registry and for PyPI, on the loopback. Each has one package, `one`.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

const WHEEL = "one-1.0.0-py3-none-any.whl";
const FILES = {
  "package/package.json": '{"name":"one","version":"1.0.0"}',
  "package/index.js": "module.exports = 1;\n",
  "one.py": "ONE = 1\n",
  "one-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: one\nVersion: 1.0.0\n",
  "one-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  "one-1.0.0.dist-info/RECORD": "",
};

function archives() {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-registry-"));
  for (const [name, text] of Object.entries(FILES)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), text);
  }
  execFileSync("python3", ["-m", "zipfile", "-c", WHEEL, "one.py", "one-1.0.0.dist-info"], { cwd });
  const made = { tarball: execFileSync("tar", ["cz", "package"], { cwd }), wheel: fs.readFileSync(`${cwd}/${WHEEL}`) };
  fs.rmSync(cwd, { recursive: true });
  return made;
}

/** Its address, until the test ends. */
export async function startRegistry() {
  const { tarball, wheel } = archives();
  const server = http.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const dist = { tarball: `${url}/one/-/one-1.0.0.tgz`, shasum: createHash("sha1").update(tarball).digest("hex") };
  const listing = {
    name: "one",
    "dist-tags": { latest: "1.0.0" },
    time: { "1.0.0": "2020-01-01T00:00:00Z" },
    versions: { "1.0.0": { name: "one", version: "1.0.0", dist } },
  };
  const pages = {
    "/one": ["application/json", JSON.stringify(listing)],
    "/one/-/one-1.0.0.tgz": ["application/octet-stream", tarball],
    "/simple/one/": ["text/html", `<a href="/${WHEEL}">${WHEEL}</a>`],
    [`/${WHEEL}`]: ["application/octet-stream", wheel],
  };
  server.on("request", (request, response) => {
    const [type = "text/plain", body] = pages[request.url] ?? [];
    response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
  });
  return url;
}
