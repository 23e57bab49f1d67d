/** By command: each line as it is typed, with what it is for. A test holds every one against the parser. */
export const EXAMPLES: Record<string, Record<string, string>> = {
  init: { "gantry init": "show what was found, and ask", "gantry init --yes": "write it at once" },
  run: {
    "gantry run tickets/discount.md": "a Markdown file",
    "gantry run 123 124": "two issues, side by side",
    'gantry run --text "Round prices to cents"': "no ticket yet",
    "gantry run 123 --profile quick --fresh": "start over, in three turns",
  },
  start: { "gantry start 123 124": "then: gantry wait" },
  verify: {
    "gantry verify ticket.md --branch my-feature": "a branch against a ticket",
    'gantry verify --text "Round prices to cents"': "this checkout against a sentence",
    "gantry verify 45": "a PR against its issue",
  },
  watch: { "gantry watch": "until Ctrl-C", "gantry watch --label agent --once": "from cron" },

  status: { "gantry status": "all runs", "gantry status discount --json": "one, for a script" },
  wait: { "gantry wait discount": "exits with 0 if it is ready, 3 if it needs you" },
  pr: { "gantry pr discount": "with its table of proofs" },
  help: { "gantry help --all": "every command", "gantry help run": "one command" },
  learn: { "gantry learn": "onto a local branch", "gantry learn --pr learn/2027-01-31": "and from there to a PR" },
  prove: {
    "gantry prove": "the work in this checkout",
    "gantry prove --markdown": "the same, for a PR",
    "gantry prove discount": "a run; exits with 1 if a proof no longer holds",
    "gantry prove --together": "which ready runs can be merged, and in which order",
  },
  logs: { "gantry logs discount --follow": "watch the agents work" },
  record: { "gantry record discount": "one line for each event" },
  pipeline: { "gantry pipeline": "the configured one", "gantry pipeline quick": "another" },
  view: { "gantry view": "start at the inbox", "gantry view discount --no-open": "print one run's address" },
  stats: { "gantry stats": "by agent, model and profile" },
  traces: { "gantry traces": "after the collector was down" },

  answer: { 'gantry answer discount Q1 "Round half up."': "status shows the question" },
  approve: { "gantry approve discount": "a gate with one choice", "gantry approve billing go": "build a plan" },
  reject: { 'gantry reject billing "Leave invoices out."': "the agent tries again" },
  steer: { 'gantry steer discount --role developer "Add no dependency."': "" },
  "set-agent": { "gantry set-agent discount developer claude/opus": "" },
  "allow-round": { "gantry allow-round discount": "for a run that is out of rounds" },
  "allow-path": {
    "gantry allow-path discount .github/workflows/": "a folder",
    'gantry allow-path discount "package.json#scripts"': "one key of a file",
  },
  "allow-host": { "gantry allow-host discount api.example.com": "after the sandbox has refused it" },
  "skip-check": { "gantry skip-check discount lint": "for a check that is broken on the base" },
  retry: { "gantry retry discount": "after a turn kept crashing" },
  revise: {
    "gantry revise discount": "take up the review's comments",
    'gantry revise discount "Also refuse 0 percent."': "ask for a change",
  },
  pause: { "gantry pause discount": "then: gantry resume discount" },
  resume: {
    "gantry resume discount": "goes on in the background",
    "gantry resume discount --reload-config": "after you edit the configuration",
  },
  cancel: { "gantry cancel discount": "its branch stays" },
  clean: { "gantry clean": "branches and records stay" },

  build: {
    'gantry build "add team billing" --name billing': "",
    'gantry build "add team billing" --spec billing.md': "from your own spec",
  },
  execute: {
    "gantry execute billing": "by the feature's name",
    "gantry execute plan.md --deliver branch": "one PR for all increments",
  },
  show: { "gantry show billing": "the one at the gate", "gantry show billing plan": "" },
  submit: { "gantry submit billing spec my-spec.md": "it still needs your approval" },
  board: { "gantry board": "", "gantry board --offline --json": "" },
  visualize: {
    "gantry visualize billing": "its plan, or else its spec",
    "gantry visualize .gantry/specs/billing.md -o spec.html": "",
  },
  spec: { "gantry spec apply billing": "", "gantry spec sync": "" },
  "spec apply": { "gantry spec apply .gantry/plans/billing.md": "then commit what it wrote" },
  "spec sync": { "gantry spec sync": "when two deltas have one number" },

  check: {
    "gantry check": "all that the profile lists",
    "gantry check --only lint,change-size --base main": "just these two",
    "gantry check --body pr.md": "with the PR's text and its proofs",
  },
  "check-writing": { "gantry check-writing": "the changed lines", "gantry check-writing README.md": "a whole file" },
  "check-evidence": { "gantry check-evidence pr.md": "" },
  "check-specialists": { "gantry check-specialists pr.md --label db": "" },
  "check-ready": { "gantry check-ready tickets/discount.md --profile bug-fix": "" },

  doctor: {
    "gantry doctor": "before your first run",
    "gantry doctor --no-checks": "without running the tests",
    "gantry doctor --fix": "have an agent mend the configuration",
  },
  "install-skill": {
    "gantry install-skill": "for each agent on your PATH",
    "gantry install-skill codex": "for one",
    "gantry install-skill --hook": "and have their work proven when they stop",
  },
  mcp: { "gantry mcp": "the command to give your MCP client" },
  docs: { "gantry docs": "", "gantry docs configuration": "one page" },
  completion: {
    'eval "$(gantry completion bash)"': "in ~/.bashrc",
    'eval "$(gantry completion zsh)"': "in ~/.zshrc, after compinit",
    "gantry completion fish | source": "in ~/.config/fish/config.fish",
  },

  render: {
    "gantry render --dry-run": "see the diff first",
    "gantry render": "then commit what it wrote",
    "gantry render --check": "in CI",
  },
  review: { "gantry review --all": "every component's id and date" },
  eval: { "gantry eval instruction.commands tickets/discount.md --repeat 4": "" },
  refresh: { "gantry refresh claude": "after you update Claude Code" },

  worker: {
    "gantry worker --slots 8": "turns, checks and proofs",
    "gantry worker --slots 0 --supervisors 50": "supervisors, on a machine with the forge's token",
  },
};

export function exampleLines(name: string): string[] {
  const examples = Object.entries(EXAMPLES[name] ?? {});
  const width = Math.max(...examples.map(([line]) => line.length));
  return examples.map(([line, purpose]) => (purpose === "" ? line : `${line.padEnd(width)}  # ${purpose}`));
}
