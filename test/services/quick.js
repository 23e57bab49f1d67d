// With QUICK=1, as in CI, these service tests are left out to keep it well under half an hour. Each is a slow variation
// of a test that stays. Run them all before a release, and after a change to their subject.
export const LEFT_OUT = [
  /^(node --test|unittest) /, // the gauntlet's extended cases
  /^Git LFS also /,
  /^JavaScript (a pnpm workspace|snapshot files)/,
  /^JavaScript \S+ an honest change/,
  /^Python (a src layout|a copied \.venv|an active environment)/,
  /^Rust a target directory/,
  /^Go an honest change/,
  /^(go|pnpm), in the sandbox/,
  /^an honest change: a submodule moves/,
  /^after such a turn the submodule/,
  /^installed from a git URL/,
  /^Go a wrong change does not pass on the cached/,
  /^Python a wrong change does not pass through a copied/,
  /^Python sample /,
  /^Prettier leaves the rendered files/,
  /^the bug that qs/,
  /^killed \d+ thousandths into the run, alone/,
  /^on coder, a (turn|question)/,
  /^a ticket's traffic/,
  /^queues choose the worker/,
  /^another worker takes over/,
];
