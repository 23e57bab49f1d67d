import { expect, test } from "vitest";
import { PATHS, planOf, specOf } from "../kit/feature.js";
import { project } from "../kit/project.js";

const delta = (...lines) => `# Plan\n\n## Spec delta: Billing\n\n${lines.map((line) => `- ${line}\n`).join("")}`;
const REQUIREMENTS = ".gantry/requirements/billing.md";

test("deltas from two branches are numbered again by spec sync, and K19 holds the requirements to their replay", async () => {
  const p = project();
  const k19 = async () => (await p.gantry("check", "--only", "K19")).text;
  p.write({
    ".gantry/plans/a.md": delta("Add seats: A team pays for each `seat`.", "Add trial: Two weeks."),
    ".gantry/plans/c.md": delta("Remove trial"),
    ".gantry/plans/b.md": delta("Change seats: Five at least."),
  });
  expect((await p.gantry("spec", "apply", "b")).stderr).toMatch(/nothing was written[^]*cannot change seats/);
  for (const plan of ["a", "c", "c"]) await p.ok("spec", "apply", plan);
  expect(p.read(REQUIREMENTS)).toMatch(/\n\n- \*\*seats\*\*: A team pays for each `seat`\.\n$/);
  expect(await k19()).toMatch(/2 applied deltas/);

  p.write({ ".gantry/deltas/b.md": `---\r\napply_order: 2\r\n---\r\n${delta("Change seats: Five at least.")}` });
  expect(await k19()).toMatch(/apply_order 2 too[^]*billing\.md[^]*not what the applied deltas add up to/);
  await p.ok("spec", "sync");
  expect([p.read(".gantry/deltas/c.md"), p.read(REQUIREMENTS)]).toEqual([
    expect.stringContaining("apply_order: 3"),
    expect.stringContaining("Five at least."),
  ]);
  expect((await p.gantry("check", "--only", "K19")).code).toBe(0);
});

test("K18 names what a plan refers to and the personas file lacks", async () => {
  const personas =
    "## Persona: Admin\n\n- JS-1: When I hire, I want a seat, so that they can start.\n- JS-2: A wish.\n";
  const plan = planOf(["none"], {
    more: () => "- Personas: admin, Guest\n- Job stories: js-1, JS-9\n- For these Personas: nobody\n",
  });
  const { code, text } = await project({ files: { ".gantry/personas.md": personas, [PATHS.plan]: plan } }).gantry(
    "check",
    "--only",
    "K18",
  );
  expect([code, text]).toEqual([
    1,
    expect.stringMatching(/JS-2 is not in the form[^]*"Guest"[^]*"JS-9"[^]*middle of a line/),
  ]);
  expect(text).not.toMatch(/"admin"|"js-1"/);
});

test("the board reads woostack's files, and believes the boxes over the status", async () => {
  const plan = (box) =>
    `**Source:** .woostack/specs/2026-01-05-old.md\n\n# Old\n\n## Increment 1: One\n\n- [x] Step 1\n- [${box}] Step 2\n`;
  const spec = "---\ntype: spec\nstatus: done\n---\n# Old\n";
  const p = project({
    files: {
      ".woostack/specs/2026-01-05-old.md": spec,
      ".woostack/plans/2026-01-05-old.md": plan(" "),
      [PATHS.spec]: specOf(1),
    },
  });
  expect([...(await p.json("board"))]).toMatchObject([
    { name: "old", phase: "planned", status: "done", stale: true },
    { name: "ops", phase: "draft" },
  ]);
  p.commit("Finish", { ".woostack/plans/2026-01-05-old.md": plan("x") });
  expect(await p.ok("board")).toMatch(/^old: done \(Old\)\n +1 +merged +One/);
});

test("execute names each fault of a plan before it starts anything, and visualize keeps markup as text", async () => {
  const plan = planOf(["none", "7"])
    .replace("Size: 10", "Size: 9,000")
    .replace("Add op2", "<script>x</script> [a](javascript:x)");
  const p = project({ files: { [PATHS.spec]: specOf(3), [PATHS.plan]: plan } });
  expect((await p.gantry("execute", "ops")).stderr).toMatch(
    /ops\.md:5: Increment 1 is 9000 lines[^]*depends on "7"[^]*AC-3 of the spec belongs to no/,
  );
  expect(await p.json("status")).toHaveLength(0);
  await p.ok("visualize", PATHS.plan);
  expect(p.read("ops-plan.html")).toMatch(/<svg[^]*<td>AC-3<\/td><td><p>op3 prints its number\.<\/p>\s*<\/td><td>none/);
  expect(p.read("ops-plan.html")).not.toMatch(/<script|href="javascript|src=/);
});

test("visualize takes a feature's name, holds the repository's pictures and no others, and warns of a cycle", async () => {
  const p = project({ files: { [PATHS.spec]: specOf(2) } });
  expect(await p.ok("visualize", "ops")).toBe("Wrote ops-spec.html\n");
  const pictures = "![Flow](<../my flow.png>) ![Outside](../../../private.png) ![Web](https://example.com/a.png)";
  p.git("switch", "-qc", "feat/ops");
  p.commit("Plan", {
    [PATHS.plan]: `${planOf(["2", "1"])}\n${pictures}\n`,
    ".gantry/my flow.png": "flow",
    "../private.png": "private",
  });
  p.git("switch", "-q", "main");
  expect((await p.gantry("visualize", "ops")).stderr).toMatch(/cycle: 1 needs 2 needs 1[^]*private\.png is no picture/);
  const page = p.read("ops-plan.html");
  expect(page).toMatch(/<h1>Plan: Operations<\/h1>[^]*have a cycle[^]*<svg[^]*image: Outside[^]*image: Web/);
  expect(page.match(/<img [^>]*>/g)).toEqual([`<img src="data:image/png;base64,${btoa("flow")}" alt="Flow">`]);
  expect((await p.gantry("visualize", "ops", "-o", "test")).stderr).toMatch(/test is a folder[^]*test\/ops-plan\.html/);
});
