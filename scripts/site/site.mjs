// Builds the viewer's page and the manual into dist/site/, unless nothing that they are made from has changed.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";

const SOURCES = [
  "viewer",
  "docs",
  "src",
  "scripts",
  "README.md",
  "ARCHITECTURE.md",
  "CONTRIBUTING.md",
  "package.json",
  "package-lock.json",
];

function filesIn(place) {
  if (!fs.statSync(place, { throwIfNoEntry: false })?.isDirectory()) return fs.existsSync(place) ? [place] : [];
  return fs
    .readdirSync(place)
    .sort()
    .flatMap((name) => filesIn(path.join(place, name)));
}

async function bundle(root, input) {
  const { output } = await build({
    cwd: root,
    input,
    platform: "browser",
    write: false,
    tsconfig: "viewer/tsconfig.json",
    transform: { target: "es2023" },
    output: { format: "iife", minify: true },
  });
  return output[0];
}

/** Returns the files of libraries that went into it, relative to `root`. */
export async function buildSite(root, version) {
  const site = path.join(root, "dist/site");
  const hash = createHash("sha256");
  for (const file of SOURCES.flatMap((source) => filesIn(path.join(root, source))))
    hash.update(path.relative(root, file)).update(fs.readFileSync(file));
  const digest = hash.digest("hex");
  const stamp = path.join(site, "built.json");
  const built = fs.existsSync(stamp) ? JSON.parse(fs.readFileSync(stamp, "utf8")) : {};
  if (built.digest === digest) return built.libraries;

  const read = (file) => fs.readFileSync(path.join(root, "viewer", file));
  const [app, search, manual] = await Promise.all([
    bundle(root, "viewer/main.tsx"),
    bundle(root, "viewer/manual/main.tsx"),
    import("./manual.mjs").then(({ manualOf }) => manualOf(root, version)),
  ]);
  const libraries = [...app.moduleIds, ...search.moduleIds]
    .filter((file) => file.includes("node_modules"))
    .map((file) => path.relative(root, file));
  const files = new Map([
    ["index.html", read("index.html")],
    ["locked.html", read("locked.html")],
    ["static/icon.svg", read("icon.svg")],
    ["static/app.js", app.code],
    ["static/manual.js", search.code],
    ["static/app.css", Buffer.concat(filesIn(path.join(root, "viewer/styles")).map((file) => fs.readFileSync(file)))],
    ...[...manual].map(([name, content]) => [`docs/${name}`, content]),
    ["built.json", JSON.stringify({ digest, libraries })],
  ]);
  for (const [name, content] of files) {
    fs.mkdirSync(path.dirname(path.join(site, name)), { recursive: true });
    fs.writeFileSync(path.join(site, name), content);
  }
  for (const file of filesIn(site)) if (!files.has(path.relative(site, file))) fs.rmSync(file);
  return libraries;
}
