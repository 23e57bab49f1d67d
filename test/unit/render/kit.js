import fs from "node:fs";
import path from "node:path";
import { project } from "../../kit/project.js";
import { call } from "../catalog/branch.js";

export const ALL = ["claude", "codex", "copilot", "gemini", "opencode", "pi"];
/** 2026-01-01. */
const EPOCH = 1767225600;

/** A repository whose gantry commands run in this process, on a fixed day. */
export function repository(config = {}, files = {}) {
  const p = project({ files, env: { SOURCE_DATE_EPOCH: String(EPOCH) } });
  // Without `install`, what is rendered would depend on where this checkout came from.
  p.set = (more) =>
    p.configure({
      agents: { default: { harness: "claude" } },
      ...config,
      ...more,
      render: { install: "true", ...(more?.render ?? config.render) },
    });
  p.set();
  p.call = (...args) => call(p, args);
  p.later = (days, ...args) => call(p, args, { SOURCE_DATE_EPOCH: String(EPOCH + days * 86400) });
  p.has = (file) => fs.existsSync(path.join(p.root, file));
  p.link = (target, name) => fs.symlinkSync(target, path.join(p.root, name));
  p.tree = () => treeOf(p.root);
  return p;
}

function treeOf(root, folder = "") {
  const entries = fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((each) => {
    const name = path.join(folder, each.name);
    if (name === ".git" || each.isSymbolicLink()) return [];
    return each.isDirectory()
      ? Object.entries(treeOf(root, name))
      : [[name, fs.readFileSync(path.join(root, name), "utf8")]];
  });
  return Object.fromEntries(entries);
}
