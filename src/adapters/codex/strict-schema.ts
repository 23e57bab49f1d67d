// OpenAI constrains an answer only by a schema whose objects are closed and have no optional field.
type Schema = Record<string, unknown>;

const KEPT = ["type", "enum", "description"];
const BEYOND_STRICT = ["$ref", "allOf", "not", "if", "patternProperties"];

class NotStrict extends Error {}

function convert(value: unknown): Schema {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw new NotStrict();
  const schema = value as Schema;
  if (BEYOND_STRICT.some((key) => key in schema)) throw new NotStrict();
  const kept = Object.fromEntries(Object.entries(schema).filter(([key]) => KEPT.includes(key)));
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return { description: schema.description, anyOf: choices.map(convert) };

  const types = [schema.type ?? []].flat();
  if (types.length === 0) throw new NotStrict();
  if ("const" in schema) kept.enum = [schema.const];
  if (types.includes("array")) kept.items = convert(schema.items);
  if (!types.includes("object")) return kept;

  const fields = Object.entries((schema.properties ?? {}) as Schema);
  if (fields.length === 0 || schema.additionalProperties) throw new NotStrict();
  const required = (schema.required ?? []) as string[];
  const properties = fields.map(([name, field]): [string, Schema] => [
    name,
    required.includes(name) ? convert(field) : { anyOf: [convert(field), { type: "null" }] },
  ]);
  return {
    ...kept,
    properties: Object.fromEntries(properties),
    required: fields.map(([name]) => name),
    additionalProperties: false,
  };
}

/** An optional field becomes one that may be null. Undefined for a schema that has no strict form. */
export function strictSchema(schema: Schema): Schema | undefined {
  try {
    return convert(schema);
  } catch (error) {
    if (error instanceof NotStrict) return undefined;
    throw error;
  }
}
