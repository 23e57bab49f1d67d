import fs from "node:fs";

/** Shell that notes, under each name, whether its command worked. */
export const attempts = (log, commands) =>
  Object.entries(commands)
    .map(
      ([name, command]) =>
        `if (${command}) >/dev/null 2>&1; then r=works; else r=fails; fi; echo "${name} $r" >>${log}`,
    )
    .join("\n");
export const outcomes = (log) =>
  Object.fromEntries(
    fs
      .readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((row) => row.split(" ")),
  );
export const all = (commands, outcome) => Object.fromEntries(Object.keys(commands).map((name) => [name, outcome]));
