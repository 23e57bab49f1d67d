// What an agent program tells a hook about a tool call. The six differ only in the names of the fields.
import { parseJson } from "../../system/fenced.ts";

type Fields = Record<string, unknown>;

export interface Write {
  file: string;
  /** The text that the call would leave. Undefined where the call does not say. */
  result?: (before: string | null) => string;
}

export interface Call {
  cwd: string | undefined;
  agent: string | undefined;
  writes: Write[];
}

const WRITERS =
  /^(?:write|write_file|create|edit|multiedit|notebookedit|replace|str_replace(?:_editor)?|(?:apply_)?patch)$/i;
const PATCHED = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$/gm;

const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});
const textIn = (fields: Fields, ...keys: string[]): string | undefined =>
  keys.map((key) => fields[key]).find((value) => typeof value === "string");

function resultOf(input: Fields): Write["result"] {
  const content = textIn(input, "content", "file_text");
  if (content !== undefined) return () => content;
  const edits = (Array.isArray(input.edits) ? input.edits : [input]).map(fieldsOf).map((edit) => ({
    from: textIn(edit, "old_string", "oldString", "old_str", "oldText"),
    to: textIn(edit, "new_string", "newString", "new_str", "newText") ?? "",
    everywhere: (edit.replace_all ?? edit.replaceAll ?? edit.allow_multiple) === true,
  }));
  if (edits.some(({ from }) => from === undefined)) return undefined;
  return (before) =>
    edits.reduce(
      (text, { from = "", to, everywhere }) => text[everywhere ? "replaceAll" : "replace"](from, () => to),
      before ?? "",
    );
}

export function callIn(text: string): Call | undefined {
  const event = fieldsOf(parseJson(text));
  const tool = textIn(event, "tool_name", "toolName");
  if (tool === undefined) return undefined;
  const given = event.tool_input ?? event.toolArgs;
  const input = typeof given === "string" ? fieldsOf(parseJson(given) ?? { patch: given }) : fieldsOf(given);
  const file = textIn(input, "file_path", "filePath", "notebook_path", "path");
  const patch = textIn(input, "patch", "patchText", "input", "command") ?? "";
  const writes =
    file === undefined
      ? [...patch.matchAll(PATCHED)].map(([, name = ""]) => ({ file: name }))
      : // Pi drops an @ before a path.
        [{ file: file.replace(/^@/, ""), result: resultOf(input) }];
  return { cwd: textIn(event, "cwd"), agent: textIn(event, "agent_type"), writes: WRITERS.test(tool) ? writes : [] };
}
