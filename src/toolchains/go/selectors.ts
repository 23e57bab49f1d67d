import { posix } from "node:path";
import { type Selector, without } from "../selector.ts";

export const selectors: Selector[] = [
  {
    program: /^go test(?= |$)/,
    files: /_test\.go$/,
    narrow: (args, { path, titles }) => [
      ...without(args, /^-run$/).filter((word) => !/^\.(?:\/|$)|\/\.\.\.$/.test(word)),
      ...(titles.length > 0 ? ["-run", `^(${titles.join("|")})$`] : []),
      posix.dirname(path) === "." ? "." : `./${posix.dirname(path)}`,
    ],
  },
];
