// A login that is renewed during a turn. The agent is scripted, and gets Claude Code's login since its command names it.
import { expect, test } from "vitest";
import { ends, project } from "../kit/project.js";

const LOGIN = "../home/.claude/.credentials.json";
const RENEWS = `cd ~/.claude; echo '{"refreshToken": "'$$'"}' > new; mv new .credentials.json`;
const STOPS = { answer: { outcome: "blocked", handoff: { reason: "Enough." } } };

function loggedIn(turns) {
  const p = project({ script: { "write-tests": turns } });
  p.write({ [LOGIN]: '{"refreshToken": "old"}' });
  const { agents } = JSON.parse(p.read(".gantry/config.yaml"));
  p.configure({ sandbox: "off", limits: { crashes: 0 }, agents: { default: { ...agents.default, args: ["claude"] } } });
  return p;
}

test("a turn that fails while its login is renewed is repeated at no attempt's cost, and its work is kept", async () => {
  const p = loggedIn([{ sh: RENEWS, exit: 1 }, STOPS]);
  const status = ends(await p.run(), "blocked");
  expect(p.calls().map(({ attempt }) => attempt)).toEqual([1, 1]);
  expect(status.stderr).toContain("its login was renewed");
  expect(p.git("for-each-ref", "refs/gantry-kept")).toContain("turn-1");
});

test.for([
  ["renews the login every time", RENEWS, 3],
  ["leaves the login as it is", ":", 1],
  ["logs out", "rm ~/.claude/.credentials.json", 1],
])("a failing turn that %s ends the run", async ([, sh, calls]) => {
  const p = loggedIn([{ sh, exit: 1 }]);
  ends(await p.run(), "failed");
  expect(p.calls()).toHaveLength(calls);
});
