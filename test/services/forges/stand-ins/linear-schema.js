// Linear's GraphQL schema. No package has it as a file, but its SDK has the types that were generated from it, and
// they are turned back here. LINEAR_SCHEMA may name the published file, packages/sdk/src/schema.graphql in linear/linear.
import fs from "node:fs";
import path from "node:path";
import { DESCRIPTIONS } from "../install.mjs";

const BUILT_IN = ["ID", "String", "Boolean", "Int", "Float"];

function typeOf(text) {
  const [, wrapper, inner] = /^(\w+)<(.*)>$/.exec(text) ?? [];
  if (wrapper === "Array") return `[${typeOf(inner)}]!`;
  return wrapper ? typeOf(inner).slice(0, -1) : `${text.replace(/^Scalars\["(\w+)"\]$/, "$1")}!`;
}

const fieldsOf = (body) => [...body.matchAll(/^ {2}(?!__)(\w+)(\??): (.+);$/gm)];
const declared = ([, name, optional, type], args = "") =>
  `${name}${args}: ${typeOf(type).replace(optional ? /!$/ : /^$/, "")}`;

export function linearSchema() {
  if (process.env.LINEAR_SCHEMA) return fs.readFileSync(process.env.LINEAR_SCHEMA, "utf8");
  const folder = path.join(DESCRIPTIONS, "node_modules/@linear/sdk/dist");
  const source = fs.readFileSync(
    path.join(
      folder,
      fs.readdirSync(folder).find((name) => /^index-.*\.d\.mts$/.test(name)),
    ),
    "utf8",
  );
  const all = (pattern) => new Map([...source.matchAll(pattern)].map(([, name, body]) => [name, body]));
  const objects = all(/^type (\w+) = (?:\w+ & )*\{\n((?: .*\n)*?)\};/gm);
  const enums = all(/^declare enum (\w+) \{\n((?: .*\n)*?)\}/gm);

  const definitions = new Map(BUILT_IN.map((name) => [name, ""]));
  function define(name) {
    if (definitions.has(name)) return;
    definitions.set(name, `scalar ${name}`);
    if (enums.has(name)) {
      const values = [...enums.get(name).matchAll(/^ {2}\w+ = "(\w+)"/gm)].map(([, value]) => value);
      definitions.set(name, `enum ${name} { ${values.join(" ")} }`);
    }
    if (!objects.has(name)) return;
    const lines = fieldsOf(objects.get(name)).map((field) => {
      const args = fieldsOf(objects.get(`${name}${field[1].replace(/^./, (first) => first.toUpperCase())}Args`) ?? "");
      for (const [, , , type] of [field, ...args]) define(/\w+/.exec(typeOf(type))[0]);
      return declared(field, args.length > 0 ? `(${args.map((each) => declared(each)).join(", ")})` : "");
    });
    const isInput =
      !objects.get(name).includes("__typename") &&
      /(Input|Filter|Comparator|Sort)$|InputMaybe/.test(`${objects.get(name)} ${name}`);
    definitions.set(name, `${isInput ? "input" : "type"} ${name} {\n${lines.join("\n")}\n}`);
  }
  ["Query", "Mutation"].forEach(define);
  return [...definitions.values()].join("\n");
}
