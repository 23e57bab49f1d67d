import { type Format, table } from "../manifests/formats.ts";
import type { Manifest } from "../manifests/manifest.ts";

/** go.mod as `{ directive: { first word: the rest } }`. */
const format: Format = {
  parse(text) {
    const directives = new Map<string, Map<string, string>>();
    let block: string | undefined;
    for (const line of text.split("\n")) {
      const words = (line.split("//")[0] ?? "").split(/\s+/).filter(Boolean);
      if (words.length === 0) continue;
      if (words[0] === ")") block = undefined;
      else if (words[1] === "(") block = words[0];
      else {
        const [directive = "", name = "", ...rest] = block ? [block, ...words] : words;
        const entries = directives.get(directive) ?? new Map<string, string>();
        // Only a requirement is sure to name its module once.
        const entry: [string, string] =
          directive === "require" ? [name, rest.join(" ")] : [[name, ...rest].join(" "), ""];
        directives.set(directive, entries.set(...entry));
      }
    }
    if (block !== undefined || !directives.has("module"))
      return Promise.reject(new Error("it names no module, or a block is open"));
    return Promise.resolve(
      Object.fromEntries([...directives].map(([name, entries]) => [name, Object.fromEntries(entries)])),
    );
  },
  print(data) {
    const lines = Object.entries(data).flatMap(([directive, entries]) =>
      Object.entries(table(entries)).map(([name, rest]) => `${directive} ${name} ${String(rest)}`.trim()),
    );
    return Promise.resolve(`${lines.join("\n")}\n`);
  },
};

export const goMod: Manifest = {
  name: /^go\.mod$/,
  format,
  parts: { runner: [["replace", /testify|gomega|ginkgo|go-cmp/]], "test-dependency": [["require"]] },
  isImported: ([, module = ""], test) => test.includes(`"${module}"`) || test.includes(`"${module}/`),
};
