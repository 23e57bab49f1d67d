import { byPath, type Selector } from "../selector.ts";

const MINITEST = /(?:_test|(?:^|\/)test_[^/]*)\.rb$/;

export const selectors: Selector[] = [
  { program: /^rspec(?= |$)/, files: /_spec\.rb$/, narrow: byPath(/^(?:-[rIo]|--(?:require|out|options))$/) },
  { program: /^rails test(?= |$)/, files: MINITEST, narrow: byPath(/^-[ne]$/) },
  {
    program: /^(?:rake test$|ruby -Ilib -Itest -e )/,
    files: MINITEST,
    instead: ["ruby", "-Ilib", "-Itest"],
    narrow: (_args, { path }) => [path],
  },
];
