import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import * as z from "zod";
import { configSchema } from "../../src/config/schema.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));
const docs = fs.readdirSync(path.join(root, "docs")).filter((name) => name.endsWith(".md"));
const read = (file) => fs.readFileSync(path.join(root, file), "utf8");

function keysOf({ properties = {} }, prefix = "") {
  return Object.entries(properties).flatMap(([key, schema]) => [
    { key: prefix + key, schema },
    ...keysOf(schema, `${prefix}${key}.`),
  ]);
}

test("every configuration key has help in the schema and a row in the manual", () => {
  const manual = docs.flatMap((name) => read(`docs/${name}`).match(/^\|.*/gm) ?? []).join("\n");
  const keys = keysOf(z.toJSONSchema(configSchema, { io: "input" }));
  expect(keys.filter(({ schema }) => !schema.description).map(({ key }) => key)).toEqual([]);
  const names = keys
    .filter(({ schema }) => !schema.properties)
    .map(({ key }) => key.replace(/^agents\.\w+(?:\.stronger(?=\.))?/, "agents.*"));
  expect(names.filter((name) => !manual.includes(`\`${name}`))).toEqual([]);
});

test("every link in the manual leads to a page and a heading", () => {
  const pages = ["README.md", "ARCHITECTURE.md", "CONTRIBUTING.md", ...docs.map((name) => `docs/${name}`)];
  const anchors = (page) =>
    [...read(page).matchAll(/^#+ (.+)$/gm)].map(([, text]) =>
      text
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\(([\w./-]+\.md)?(?:#([\w-]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      return pages.includes(target) && (!anchor || anchors(target).includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});
