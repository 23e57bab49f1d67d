#!/usr/bin/env node
// Loads the bundle's files through V8's code cache. Node 20 keeps none, and compiling was a quarter of a short run.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import v8 from "node:v8";
import { Script } from "node:vm";

interface Loaded {
  exports: unknown;
}

type Body = (exports: unknown, load: (name: string) => unknown, module: Loaded, file: string, folder: string) => void;

// Beside the code, so that only those who can change the code can change its cache. The sandbox opens ~/.cache.
const CACHE = path.join(__dirname, "compiled");
const loadOutside = createRequire(__filename);
const loaded = new Map<string, Loaded>();

/** What was compiled from its source, and has yet to be stored. */
const uncached: { name: string; source: Buffer; script: Script }[] = [];

// A cache holds only the functions that have run. So each of these commands has its own, and one is made after a
// while, or at the end if that comes sooner and without an error.
const command = ["run", "status", "check", "render", "hook"].find((each) => each === process.argv[2]) ?? "other";
const WARM_UP = 1000;

// The tag covers V8's version, its flags and the processor's features.
const entryOf = (name: string): string =>
  path.join(CACHE, `${command}-${process.version}-${v8.cachedDataVersionTag()}`, name);

/** V8 holds cached code only against its source's length, so an entry begins with the source itself. */
function cachedFor(name: string, source: Buffer): Buffer | undefined {
  try {
    const stored = fs.readFileSync(entryOf(name));
    return stored.subarray(0, source.length).equals(source) ? stored.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}

function store(): void {
  try {
    for (const { name, source, script } of uncached.splice(0)) {
      const entry = entryOf(name);
      const draft = `${entry}.${process.pid}`;
      fs.mkdirSync(path.dirname(entry), { recursive: true });
      const fd = fs.openSync(draft, "w");
      try {
        // V8 does not notice a damaged entry, so none may have its name before it is on the disk.
        fs.writeFileSync(fd, Buffer.concat([source, script.createCachedData()]));
        fs.fdatasyncSync(fd);
        fs.renameSync(draft, entry);
      } finally {
        fs.closeSync(fd);
        fs.rmSync(draft, { force: true });
      }
    }
  } catch {
    // Where its folder cannot be written to, gantry compiles each time.
  }
}

function compile(name: string, filename: string): Body {
  const source = fs.readFileSync(filename);
  const cachedData = cachedFor(name, source);
  const wrapped = `(function (exports, require, module, __filename, __dirname) {${source.toString()}\n})`;
  const script = new Script(wrapped, { filename, cachedData });
  if ((!cachedData || script.cachedDataRejected) && uncached.push({ name, source, script }) === 1)
    setTimeout(store, WARM_UP).unref();
  return script.runInThisContext() as Body;
}

function load(name: string): unknown {
  if (!name.startsWith("./")) return loadOutside(name);
  let module = loaded.get(name);
  if (!module) {
    const file = path.join(__dirname, name);
    const body = compile(name, file);
    loaded.set(name, (module = { exports: {} }));
    try {
      body.call(module.exports, module.exports, load, module, file, __dirname);
    } catch (error) {
      loaded.delete(name);
      throw error;
    }
  }
  return module.exports;
}

process.on("exit", (code) => {
  if (code !== 1) store();
});
load("./main.js");
