// Which values are secrets, judged by their names and their looks.
import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";

interface Value {
  name: string;
  text: string;
}

/** A `distinct` secret occurs nowhere by chance. A `word`, such as the password `postgres`, may. */
export type Secrecy = "distinct" | "word" | "none";

const SECRET_NAME = /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|(^|[_.-])(KEY|PAT|PASS|AUTH)$|[_.-]PWD?$/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
/** Shorter values, such as `true` or `dummy`, would blank out ordinary words. */
const MIN_LENGTH = 8;
/** From this length on, the value of a secret's name is distinct even if it reads like words. */
const DISTINCT_LENGTH = 12;
const WORD = /^(?:[a-z]{1,15}|[A-Z]{1,15}|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){1,4}|\d{1,8}[a-z]{0,2}|\w{0,3})$/;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rb|php|go|java|kt|rs|cs|swift|dart|exs?)$/;
const QUOTED = /(?:([\w.-]+)["']?\s*(?:=>|[:=])\s*)?(["'`])((?:\\.|(?!\2)[^\\\n])*)\2/g;
const ASSIGNED = /^[\s-]*(?:export\s+)?([\w.-]+)\s*(?:=|:\s)\s*([^"'`\s].*?)(?:\s+#.*)?\s*$/gm;

/** Such as `development`, `us-east-1`, `Europe/Berlin` or `http://localhost:3000/api`. */
function isOrdinary(text: string): boolean {
  const parts = text.split(/[-_.,:/@?&=~]+/);
  const words = parts.filter(({ length }) => length > 3);
  // A passphrase is words too, but more of them than a setting has, unless that is a path or an address.
  const isShort = text.includes("/") || (words.length <= 3 && parts.length <= 5);
  return isShort && parts.every((part) => WORD.test(part));
}

/** With `isPrivate`, the value comes from where secrets are kept, so it needs no telling name. */
export function secrecyOf({ name, text }: Value, isPrivate: boolean): Secrecy {
  if (text.length < MIN_LENGTH || (path.isAbsolute(text) && fs.existsSync(text))) return "none";
  if (SECRET_NAME.test(name)) return text.length >= DISTINCT_LENGTH || !isOrdinary(text) ? "distinct" : "word";
  // Of a sentence only the words count, and of a URL with a password only that.
  return isPrivate && !/\s/.test(text) && !URL_PASSWORD.test(text) && !isOrdinary(text) ? "distinct" : "none";
}

/** A value, and the password in it if it is a URL. */
export function withPassword(value: Value): Value[] {
  const password = URL_PASSWORD.exec(value.text)?.[1];
  return password === undefined ? [value] : [value, { name: "PASSWORD", text: password }];
}

/** The values in a file of any format: variables, JSON, YAML, INI, XML, a key in PEM, or a token alone. */
export function valuesIn(file: string, text: string): Value[] {
  const quoted = [...text.matchAll(QUOTED)]
    // A key whose value is an object or a list.
    .filter(({ 0: whole, index }) => !/^\s*:\s*[[{]/.test(text.slice(index + whole.length, index + whole.length + 20)))
    .map(([, name = "", , value = ""]) => ({ name, text: value }));
  // What stands outside the quotes there is code.
  if (SOURCE_FILE.test(file)) return quoted.flatMap(withPassword);
  const variables = /(^|\.)env/.test(path.basename(file)) ? Object.entries(parseEnv(text)) : [];
  const uncommented = text.replace(/^\s*(#|\/\/ ).*$/gm, "");
  const named = [
    ...variables.map(([name, value = ""]) => ({ name, text: value })),
    ...[...uncommented.matchAll(ASSIGNED)].map(([, name = "", value = ""]) => ({ name, text: value })),
    ...[...uncommented.matchAll(/<([\w.-]+)[^<>]*>([^<>\n]+)</g)].map(([, name = "", value = ""]) => ({
      name,
      text: value,
    })),
    ...quoted,
  ];
  // A word before `=` or `:` is a name, and `${NAME}` refers to one.
  const words = uncommented
    .replace(/\$\{?[A-Z_][A-Z\d_]*\}?|["'][\w.-]+["']\s*[:=]|[\w.-]+\s*(?:=(?![=\s]*$)|:(?=\s))|^[\w.-]+_\w+=$/gm, " ")
    .split(/(?:[\s"'`<>()[\]{},;]|\\n)+/)
    .map((word) => ({ name: "", text: word }));
  return [...named.filter((value) => !/^\$\{?\w+\}?$/.test(value.text)), ...words].flatMap(withPassword);
}

// Reading the values of every line of a build would take seconds.
const LONGEST_LINE = 4096;
const MAY_NAME_A_SECRET = /token|secret|pass|credential|key|pat\b|auth|pwd?\b|:\/\//i;

/** For a file that may be a build's output: only values that have both the name and the looks of a secret. */
export function namedSecretsIn(file: string, text: string): Value[] {
  return text
    .split(/\n|,(?=")/)
    .filter((line) => line.length <= LONGEST_LINE && MAY_NAME_A_SECRET.test(line))
    .flatMap((line) => valuesIn(file, line.replace(/["']([\w.-]+)["'](?=\s*[:=])/g, "$1")))
    .filter((value) => SECRET_NAME.test(value.name) && /\d/.test(value.text))
    .filter((value) => secrecyOf({ name: "", text: value.text }, true) === "distinct");
}
