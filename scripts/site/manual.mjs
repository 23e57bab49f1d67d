// The README, the pages beside it, docs/ and the generated references as the files of a site.
import fs from "node:fs";
import path from "node:path";
import Slugger from "github-slugger";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import Mustache from "mustache";
import { referencesOf } from "./references.mjs";

const BESIDE_README = ["ARCHITECTURE.md", "CONTRIBUTING.md"];
const nameOf = (file) => (file === "README.md" ? "index" : path.parse(file).name.toLowerCase());

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
// The HTML here is micromark's own, in which every `<` and `"` of the text is escaped.
const textOf = (html) =>
  html
    .replace(/<[^>]+>/g, "")
    .replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity)
    .replace(/\s+/g, " ")
    .trim();

function pageOf(name, markdown) {
  const slugger = new Slugger();
  const html = micromark(markdown, { extensions: [gfm()], htmlExtensions: [gfmHtml()] })
    .replace(
      /<h(\d)>(.*?)<\/h\1>/g,
      (_, level, inner) => `<h${level} id="${slugger.slug(textOf(inner))}">${inner}</h${level}>`,
    )
    .replace(/ href="(?:\.\.\/|docs\/)?([\w-]+\.md)(?=[#"])/g, (_, file) => ` href="${nameOf(file)}.html`)
    .replace(/ src="docs\//g, ' src="')
    // The repository's other files are not in the package.
    .replace(/<a href="(?!https?:|#|[\w-]+\.html)[^"]*">(.*?)<\/a>/gs, "$1")
    .replaceAll("<pre>", '<pre tabindex="0">')
    .replaceAll("<table>", '<div class="card scroll" tabindex="0"><table>')
    .replaceAll("</table>", "</table></div>");
  const sections = [...html.matchAll(/<h(\d) id="([^"]*)">(.*?)<\/h\1>(.*?)(?=<h\d |$)/gs)].map(
    ([, level, id, heading, rest]) => ({ level, id, heading: textOf(heading), text: textOf(rest) }),
  );
  return {
    file: `${name}.html`,
    title: name === "index" ? "Overview" : (sections[0]?.heading ?? name),
    html,
    sections,
  };
}

const anchor = (href, text, current) =>
  `<a href="${href}"${current ? ' aria-current="page"' : ""}>${Mustache.escape(text)}</a>`;

export async function manualOf(root, version) {
  const read = (file) => fs.readFileSync(path.join(root, file), "utf8");
  const readme = read("README.md");
  // In the order of the README's lists, which are the last place that names each.
  const rank = (file) => readme.lastIndexOf(`(${file})`) + 1 || Infinity;
  const docs = fs.readdirSync(path.join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
  const sources = [...docs, ...BESIDE_README].sort((one, other) => rank(one) - rank(other) || 0);
  const isGuide = (file) => rank(file) < readme.indexOf("## Limits");
  const pagesOf = (names) => names.map((file) => pageOf(nameOf(file), read(file)));
  const guides = pagesOf(["README.md", ...sources.filter(isGuide)]);
  const generated = [...(await referencesOf(root, version))].map(([name, text]) => pageOf(name, text));
  const references = [...pagesOf(sources.filter((file) => !isGuide(file))), ...generated];

  const template = read("viewer/manual/page.html");
  const files = new Map();
  const all = [...guides, ...references];
  for (const page of all) {
    const list = (pages) => pages.map(({ file, title }) => anchor(file, title, file === page.file)).join("");
    const pages = `${list(guides)}<strong>Reference</strong>${list(references)}`;
    const outline = page.sections
      .filter(({ level }) => level === "2")
      .map(({ id, heading }) => anchor(`#${id}`, heading))
      .join("");
    files.set(page.file, Mustache.render(template, { version, title: page.title, body: page.html, pages, outline }));
  }
  const passages = all.flatMap(({ file, title, sections }) =>
    sections.map(({ id, heading, text }) => ({ id: `${file}#${id}`, page: title, heading, text })),
  );
  files.set("search.json", JSON.stringify(passages));
  const images = path.join(root, "docs/images");
  for (const name of fs.existsSync(images) ? fs.readdirSync(images) : [])
    files.set(`images/${name}`, fs.readFileSync(path.join(images, name)));
  return files;
}
