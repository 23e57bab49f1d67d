import fs from "node:fs";
import path, { posix } from "node:path";
import { isPicture, pictureType } from "../../engine/verdict.ts";
import { planNamed, specNamed } from "../../features/find-plan.ts";
import { openRepo, type Repo, resolveCommit } from "../../git/repo.ts";
import { readBlobs } from "../../git/trees.ts";
import { readDocument } from "../../operations/features.ts";
import { cycleIn, specTicket } from "../../planning/check-plan.ts";
import { FEATURE_PREFIX, featureName, statusIn } from "../../planning/documents.ts";
import { escapeHtml, graphHtml, toHtml, withPictures } from "../../planning/picture.ts";
import { parsePlan } from "../../planning/plan.ts";
import { checkoutStore, commitStore, specBeside, specIn, type Store, textIn } from "../../planning/store.ts";
import { fillTemplate } from "../../steps/template.ts";
import { UserError } from "../../system/errors.ts";
import { isFile, isInside, resolved, writeWhole } from "../../system/files.ts";
import { oneLine, plural } from "../../system/text.ts";
import { idKey } from "../../tickets/numbering.ts";
import { EXIT, type World } from "../world.ts";

const LARGEST_PICTURE = 10 * 1024 * 1024;

interface Source {
  /** From the repository's root. */
  file: string;
  text: string;
  store: Store;
  /** The feature's branch, where the checkout does not have the document. */
  tip?: string;
}

/** A path, or else a feature's name, which stands for its plan or, before it has one, its spec. */
async function sourceOf(world: World, { git, root }: Repo, reference: string): Promise<Source> {
  const given = path.relative(root, path.resolve(fs.realpathSync(world.cwd), reference));
  const mine = { store: checkoutStore(root) };
  if (isFile(path.resolve(root, given))) return { ...mine, file: given, text: readDocument(world, reference) };

  // Until its PR is merged, a document is only on its feature's branch.
  const branch = FEATURE_PREFIX + featureName(reference);
  const tip = await resolveCommit(git, branch);
  const places = [mine, ...(tip === undefined ? [] : [{ store: commitStore(git, tip), tip }])];
  const isName = !/\.(md|markdown)$/i.test(reference);
  for (const named of [planNamed, specNamed]) {
    for (const place of places) {
      const file = isName ? await named(place.store, reference) : given;
      const text = file === undefined ? undefined : await textIn(place.store, file);
      if (file !== undefined && text !== undefined) return { ...place, file, text };
    }
  }
  throw new UserError(`there is no ${isName ? "spec or plan of a feature" : "file"} ${reference}`, {
    why: `it is neither in this checkout nor on ${branch}`,
    fix: "give the path of a Markdown file, or a name that gantry board lists",
  });
}

/** The page gets passed on, so it takes only pictures, and none from outside the repository and the document's folder. */
async function pictureOf({ git, root }: Repo, { file, tip }: Source, link: string): Promise<string | undefined> {
  const name = link.replace(/[?#].*/, "");
  const target = posix.join(name.startsWith("/") ? "." : posix.dirname(file), name);
  const real = resolved(path.resolve(root, target));
  const isNear = [root, resolved(path.resolve(root, posix.dirname(file)))].some((folder) => isInside(folder, real));
  const kind = real.toLowerCase();
  const type = kind.endsWith(".svg") ? "image/svg+xml" : isPicture({ file: kind }) ? pictureType(kind) : undefined;
  if (type === undefined || !isNear || /^(?:[a-z][\w+.-]*:|\/\/)|\0/i.test(name)) return undefined;
  const [committed] = tip === undefined ? [] : await readBlobs(git, [`${tip}:${target}`]);
  const bytes = committed ?? (isFile(real) ? fs.readFileSync(real) : undefined);
  return bytes && bytes.length <= LARGEST_PICTURE ? `data:${type};base64,${bytes.toString("base64")}` : undefined;
}

/** Also through a link, or in another letter case where the file system ignores that. */
function isSameFile(one: string, other: string): boolean {
  const [first, second] = [one, other].map((file) => fs.statSync(file, { bigint: true, throwIfNoEntry: false }));
  return first && second ? first.dev === second.dev && first.ino === second.ino : one === other;
}

function targetOf({ cwd }: World, output: string, usual: string, inputs: string[]): string {
  const target = path.resolve(fs.realpathSync(cwd), output);
  if (output.endsWith("/") || fs.statSync(target, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${output} is a folder`, { fix: `name a file with -o, such as ${path.join(output, usual)}` });
  if (inputs.some((input) => isSameFile(input, target))) {
    throw new UserError(`the page would overwrite ${output}`, {
      why: "it is made from that document",
      fix: "name another file with -o, such as page.html",
    });
  }
  return target;
}

export async function visualize(world: World, reference: string, { output }: { output?: string }): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const found = await sourceOf(world, repo, reference);
  const { file, text, store } = found;
  const { title, increments, source, delivery, isForeign } = parsePlan(text, file);
  const isPlan = increments.length > 0;
  const specFile = isPlan ? (source ?? (await specBeside(store, file)) ?? "") : file;
  const usual = `${featureName(file)}-${isPlan ? "plan" : "spec"}.html`;
  const inputs = [file, specFile].map((each) => path.resolve(repo.root, each));
  const target = targetOf(world, output ?? usual, usual, inputs);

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
  const warnings = cycleIn(increments).map(({ message }) => message);
  for (const warning of warnings) world.terminal.advise(warning);
  const html = await withPictures(toHtml(text), async (link) => {
    const url = await pictureOf(repo, found, link);
    if (url === undefined)
      world.terminal.advise(`${oneLine(link, 200)} is no picture in this repository, so the page only names it`);
    return url;
  });
  // The document's own first heading goes above the graph.
  const [heading = `<h1>${escapeHtml(title)}</h1>`] = /<h1>[^]*?<\/h1>/.exec(html) ?? [];
  const page = fillTemplate(world.assets, "picture.html", {
    title: escapeHtml(title),
    heading,
    facts: facts.map(escapeHtml),
    warnings: warnings.map(escapeHtml),
    body: html.replace(heading, ""),
    graph: isPlan && graphHtml(increments),
    coverage: (isPlan && (!isForeign || increments.some(({ covers }) => covers.length > 0)) ? criteria : []).map(
      ({ id, text: words }) => ({ id: escapeHtml(id), text: toHtml(words), by: by(id) }),
    ),
  });
  writeWhole(target, page);
  world.terminal.out(`Wrote ${output ?? usual}`);
  return EXIT.done;
}
