import { type Data, isData } from "../manifests/data.ts";
import type { Format } from "../manifests/formats.ts";
import { ANY, type KeyPattern, type Manifest, oneOf } from "../manifests/manifest.ts";

const OPTIONS = { ignoreAttributes: false, parseTagValue: false, ignoreDeclaration: true };

/** Lists whose items are told apart by name, so that each item is a key. A test-scoped dependency starts with `test:`. */
const LISTS = new Map([
  ["dependencies", "dependency"],
  ["plugins", "plugin"],
  ["profiles", "profile"],
]);

function nameOf(item: unknown): string {
  const { scope, id, artifactId, groupId, classifier, type } = isData(item) ? item : {};
  return [scope === "test" && scope, id, artifactId, groupId, classifier, type]
    .filter((part) => typeof part === "string")
    .join(":");
}

function mapValues(data: Data, change: (value: unknown, key: string) => unknown): Data {
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, change(value, key)]));
}

function keyed(value: unknown, key = ""): unknown {
  const item = LISTS.get(key);
  if (item !== undefined && value === "") return {};
  if (!isData(value) || key === "configuration") return value;
  if (item === undefined) return mapValues(value, keyed);
  return Object.fromEntries([value[item] ?? []].flat().map((each) => [nameOf(each), keyed(each)]));
}

function listed(value: unknown, key = ""): unknown {
  const item = LISTS.get(key);
  if (!isData(value) || key === "configuration") return value;
  return item === undefined ? mapValues(value, listed) : { [item]: Object.values(value).map((each) => listed(each)) };
}

const pom: Format = {
  async parse(text) {
    const { XMLParser } = await import("fast-xml-parser");
    const { SyntaxValidator } = await import("fast-xml-validator");
    SyntaxValidator.validate(text);
    const project = keyed((new XMLParser(OPTIONS).parse(text) as Data).project);
    if (!isData(project)) throw new Error("it holds no project");
    return project;
  },
  async print(data) {
    const { default: XMLBuilder } = await import("fast-xml-builder");
    return new XMLBuilder({ ...OPTIONS, format: true }).build({ project: listed(data) });
  },
};

const POM_TABLES = [[], ["profiles", ANY]];

const pomPlugins = (names: RegExp): KeyPattern[] =>
  POM_TABLES.flatMap((table) => [
    [...table, "build", "plugins", names],
    [...table, "build", "pluginManagement", "plugins", names],
  ]);

export const pomXml: Manifest = {
  name: /^pom\.xml$/,
  format: pom,
  parts: {
    runner: [
      ...pomPlugins(/^maven-(?:surefire|failsafe)-plugin/),
      ...POM_TABLES.flatMap((table) => [
        [
          ...table,
          "properties",
          oneOf("skip(?:Tests|ITs) maven\\.test\\..* (?:surefire|failsafe)\\..* test (?:excludedG|g)roups argLine"),
        ],
        [...table, "build", oneOf("testSourceDirectory testOutputDirectory")],
        [...table, "build", "plugins", /^maven-compiler-plugin/, "configuration", /^(?:skip|test(?:Ex|In)cludes)$/],
      ]),
    ],
    tools: pomPlugins(/^(?:maven-(?:checkstyle|pmd)|(?:spotbugs|spotless|jacoco)-maven)-plugin/),
    "test-dependency": [
      ["dependencies", /^test:/],
      ["dependencyManagement", "dependencies", /^test:/],
    ],
  },
};
