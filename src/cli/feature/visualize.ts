import fs from "node:fs";
import path from "node:path";
import { openRepo, resolveCommit } from "../../git/repo.ts";
import { readDocument } from "../../operations/features.ts";
import { specTicket } from "../../planning/check-plan.ts";
import { FEATURE_PREFIX, featureName, statusIn } from "../../planning/documents.ts";
import { escapeHtml, graphSvg, toHtml } from "../../planning/picture.ts";
import { parsePlan } from "../../planning/plan.ts";
import { checkoutStore, commitStore, specBeside, specIn, textIn } from "../../planning/store.ts";
import { fillTemplate } from "../../steps/template.ts";
import { UserError } from "../../system/errors.ts";
import { writeWhole } from "../../system/files.ts";
import { plural } from "../../system/text.ts";
import { idKey } from "../../tickets/numbering.ts";
import { EXIT, type World } from "../world.ts";

/** Also through a link, or in another letter case where the file system ignores that. */
function isSameFile(one: string, other: string): boolean {
  const [first, second] = [one, other].map((file) => fs.statSync(file, { bigint: true, throwIfNoEntry: false }));
  return first && second ? first.dev === second.dev && first.ino === second.ino : one === other;
}

export async function visualize(world: World, reference: string, { output }: { output?: string }): Promise<number> {
  const { git, root } = await openRepo(world.cwd, world.env);
  const given = path.resolve(fs.realpathSync(world.cwd), reference);
  // Until its PR is merged, a document is only on its feature's branch.
  const tip = fs.existsSync(given) ? undefined : await resolveCommit(git, FEATURE_PREFIX + featureName(reference));
  const store = tip === undefined ? checkoutStore(root) : commitStore(git, tip);
  const text =
    (tip === undefined ? undefined : await textIn(store, path.relative(root, given))) ?? readDocument(world, reference);

  const { title, increments, source, delivery, isForeign } = parsePlan(text, path.relative(root, given));
  const isPlan = increments.length > 0;
  const specFile = isPlan ? (source ?? (await specBeside(store, path.relative(root, given))) ?? "") : reference;
  const spec = isPlan ? await specIn(store, specFile) : text;
  const criteria = spec === undefined ? [] : specTicket(spec, specFile).criteria;
  const facts = isPlan
    ? [
        "plan",
        plural(increments.length, "increment"),
        `${increments.filter(({ done }) => done).length} delivered`,
        delivery,
      ]
    : ["spec", statusIn(text) ?? [], plural(criteria.length, "criterion", "criteria")].flat();
  const by = (id: string): string =>
    increments.flatMap((each) => (each.covers.includes(idKey(id)) ? [each.id] : [])).join(", ") || "none";
  const page = fillTemplate(world.assets, "picture.html", {
    title: escapeHtml(title),
    facts: facts.map(escapeHtml),
    body: toHtml(text),
    graph: isPlan && graphSvg(increments),
    coverage: (isPlan && (!isForeign || increments.some(({ covers }) => covers.length > 0)) ? criteria : []).map(
      ({ id, text: words }) => ({
        id: escapeHtml(id),
        text: toHtml(words),
        by: by(id),
      }),
    ),
  });
  const file = output ?? `${featureName(reference)}-${isPlan ? "plan" : "spec"}.html`;
  const target = path.resolve(fs.realpathSync(world.cwd), file);
  const inputs = [given, ...(isPlan && specFile ? [path.resolve(root, specFile)] : [])];
  if (inputs.some((input) => isSameFile(input, target))) {
    throw new UserError(`the page would overwrite ${file}`, {
      why: "it is made from that document",
      fix: "name another file with -o, such as page.html",
    });
  }
  writeWhole(target, page);
  world.terminal.out(`Wrote ${file}`);
  return EXIT.done;
}
