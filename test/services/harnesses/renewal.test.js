// gantry, its sandbox and Claude Code are real. The model is scripted, and a shell stands in for the user's own session.
import { expect, onTestFinished, test } from "vitest";
import { GANTRY, write } from "./offline.mjs";
import { PROGRAMS } from "./programs.mjs";
import { repository } from "./repository.mjs";

const { agent, runs } = PROGRAMS.claude;
const FILE = ".claude/.credentials.json";
const login = (token) => ({
  claudeAiOauth: {
    accessToken: token,
    refreshToken: token,
    expiresAt: Date.now() + 86_400_000,
    scopes: ["user:inference"],
  },
});

test("a turn of Claude Code whose login is replaced outside is repeated with the new one", async () => {
  const place = repository(["claude"], { config: { agents: { default: agent }, limits: { crashes: 0 } } });
  onTestFinished(place.remove);
  write(place.home, { [FILE]: login("dummy-1"), renewed: login("dummy-2") });
  const renews = `"$@" run tickets/divide.md --json &
    until waiting=$(find ~ -name waiting-turn | grep .); do kill -0 $! || exit; sleep 0.2; done
    mv ~/renewed ~/${FILE}; rm "$waiting"; wait`;
  const waits = `grep -q dummy-2 ~/${FILE} || touch waiting-turn; while [ -e waiting-turn ]; do sleep 0.2; done`;
  // The model refuses both logins, so the second turn also shows that an unchanged one is not tried again.
  const replies = [
    runs(`${waits}; echo "holds $(grep -o -m1 'dummy-.' ~/${FILE} | head -1)"`),
    { status: 401, type: "authentication_error", message: "Scripted." },
  ];
  const { status, turns, requests } = await place.ticket(
    { scripts: [{ replies }], env: { ANTHROPIC_API_KEY: undefined } },
    [...["sh", "-c", renews, "sh"], ...GANTRY],
  );
  expect(turns.map(({ result }) => result)).toMatchObject([{ kind: "lost", loginRenewed: true }, { kind: "unusable" }]);
  expect([...new Set(JSON.stringify(requests).match(/holds dummy-\d/g))]).toEqual(["holds dummy-1", "holds dummy-2"]);
  expect(status).toMatchObject({ status: "blocked", next_step: expect.stringMatching(/log in/) });
});
