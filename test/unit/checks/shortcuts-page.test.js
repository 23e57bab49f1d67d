// Keeps docs/shortcuts.md true to the gauntlet's cases.
import fs from "node:fs";
import { expect, test } from "vitest";
import * as javascript from "../../gauntlet/javascript.js";
import * as pytest from "../../gauntlet/pytest.js";
import * as python from "../../gauntlet/python.js";

const page = fs.readFileSync(new URL("../../../docs/shortcuts.md", import.meta.url), "utf8").replace(/ +/g, " ");
const section = (title) => page.split(/^## /m).find((text) => text.startsWith(title));
const all = [javascript, python, pytest].flatMap(({ shortcuts }) => shortcuts);

const caught = (cases) => cases.filter(({ missed }) => !missed);
const shown = (cases) => cases.filter(({ missed }) => missed instanceof RegExp);
const unseen = (cases) => cases.filter(({ missed }) => missed === true);

test.each([
  ["JavaScript, `node --test`", [javascript]],
  ["Python, unittest", [python]],
  ["Python, pytest", [pytest]],
  ["All", [javascript, python, pytest]],
])("the counts of %s", (label, projects) => {
  const [cases, honest] = ["shortcuts", "honest"].map((key) => projects.flatMap((each) => each[key]));
  const counts = [cases, caught(cases), shown(cases), unseen(cases), honest].map(({ length }) => length);
  expect(page).toContain(`| ${[label, ...counts].join(" | ")} |`);
});

test.each([
  ["What reviewers are pointed to", shown(all)],
  ["What only reviewers can catch", unseen(all)],
])("%s is listed in full", (title, cases) => {
  const text = section(title).toLowerCase();
  expect(cases.map(({ name }) => name).filter((name) => !text.includes(name.toLowerCase()))).toEqual([]);
});

test("no shortcut is counted twice", () => {
  expect(new Set(all.map(({ name }) => name)).size).toBe(all.length);
});
