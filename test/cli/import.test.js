import { expect, test } from "vitest";
import { parse } from "yaml";
import { project } from "../kit/project.js";

const GDT = `language = "nl"

[roles.developer]
agent = "opencode"
model = "vendor/model-a"

[roles.tester]
agent = "omp"
model = "model-b"

[roles.reviewer]
agent = "codex"
model = "model-c"

[workflow]
required_checks = ["unit", "lint"]
terminal = "headless"

[contract]
extra_rules = "RULES.md"
`;

test("init finds the forge and imports a gdt configuration, as Windows saves it too", async () => {
  const files = {
    ".gdt/config.toml": `\ufeff${GDT.replaceAll("\n", "\r\n")}`,
    "RULES.md": "No globals.\n",
    ".gdt/roles/reviewer.md": "Be brief.\n",
  };
  const p = project({ files: { ...files, ".gantry/config.yaml": null } });
  p.git("remote", "add", "origin", "git@github.com:team/shop.git");
  const { code, stderr } = await p.gantry("init", "--yes");
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/no use for .*terminal.*language[^]*no harness omp[^]*pull request on github/),
  ]);
  const developer = { harness: "opencode", model: "vendor/model-a" };
  expect(parse(p.read(".gantry/config.yaml"))).toMatchObject({
    forge: { type: "github", records: "gdt" },
    agents: { default: developer, developer, reviewer: { harness: "codex", model: "model-c" } },
    ci: { required: ["unit", "lint"] },
    limits: { rounds: 2 },
  });
  expect(["review", "implement"].map((name) => p.read(`.gantry/prompts/${name}.extra.md`))).toEqual([
    "No globals.\n\nBe brief.\n",
    "No globals.\n",
  ]);
  await p.ok("pipeline");

  p.write({ ".gantry/config.yaml": null, ".gdt/config.toml": "[workflow]\nmax_correction_rounds = 'two'\n" });
  expect((await p.gantry("init", "--yes")).stderr).toMatch(/cannot be imported[^]*workflow\.max_correction_rounds/);
});
