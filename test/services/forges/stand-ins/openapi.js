// Holds an exchange against GitHub's OpenAPI description. A request must be complete; a reply may leave fields out.
import fs from "node:fs";
import path from "node:path";
import { DESCRIPTIONS } from "../install.mjs";

let description;
const load = () =>
  (description ??= JSON.parse(fs.readFileSync(path.join(DESCRIPTIONS, "api.github.com.json"), "utf8")));
const resolve = (node) =>
  node.$ref
    ? resolve(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], load()),
      )
    : node;

function flatten(given) {
  const schema = resolve(given);
  const parts = (schema.allOf ?? []).map(flatten);
  return Object.assign({}, ...parts, schema, {
    properties: Object.assign({}, ...parts.map((part) => part.properties), schema.properties),
  });
}

export function misfitsOf(value, given, at, whole) {
  const schema = flatten(given);
  if (value === undefined || (value === null && schema.nullable)) return [];
  const choices = (schema.oneOf ?? schema.anyOf)?.map((each) => misfitsOf(value, each, at, whole));
  if (choices && (!schema.type || (schema.type === "object" && Object.keys(schema.properties).length === 0)))
    return choices.find((each) => each.length === 0) ?? choices[0];
  const kind = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  if (schema.type && kind !== schema.type.replace("integer", "number")) return [`${at} is ${kind}, not ${schema.type}`];
  if (schema.enum && !schema.enum.includes(value)) return [`${at} cannot be ${value}`];
  if (kind === "array") return value.flatMap((item) => misfitsOf(item, schema.items, `${at}[]`, whole));
  if (kind !== "object") return [];
  return [
    ...(whole ? (schema.required ?? []).filter((key) => !(key in value)).map((key) => `${at}.${key} is missing`) : []),
    ...Object.entries(value).flatMap(([key, item]) =>
      schema.properties[key]
        ? misfitsOf(item, schema.properties[key], `${at}.${key}`, whole)
        : [`${at}.${key} is not described`],
    ),
  ];
}

export function openApiMisfits({ method, template, query, body, reply }) {
  const operation = load().paths[template]?.[method.toLowerCase()];
  if (!operation) return ["it is not described"];
  const parameters = Object.fromEntries(
    (operation.parameters ?? []).map(resolve).map(({ name, schema }) => [name, schema]),
  );
  const jsonOf = (part) => part && resolve(part).content?.["application/json"]?.schema;
  const sent = jsonOf(operation.requestBody);
  const received = jsonOf(operation.responses[200] ?? operation.responses[201]);
  return [
    ...Object.entries(query).flatMap(([name, value]) => {
      const schema = parameters[name] && resolve(parameters[name]);
      return schema
        ? misfitsOf(schema.type === "integer" ? Number(value) : value, schema, name)
        : [`${name} is no parameter`];
    }),
    ...(body === undefined ? [] : sent ? misfitsOf(body, sent, "request", true) : ["it takes no body"]),
    ...(received ? misfitsOf(reply, received, "reply", false) : []),
  ];
}
