import { parse } from "yaml";

/** Undefined for YAML that is broken. An unquoted `*.md` is an alias to nothing, which shows only when it is resolved. */
export function yamlValue(text: string): unknown {
  try {
    return parse(text, { merge: true, logLevel: "error" });
  } catch {
    return undefined;
  }
}
