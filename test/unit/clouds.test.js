// The hosts are those that each program's documentation or binary names. No cloud is called.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadHarness } from "../../src/adapters/agents/all.ts";
import { variablesFor } from "../../src/ports/harness.ts";
import { pickEnv } from "../../src/system/env.ts";
import { endpointOf, isListed } from "../../src/system/hosts.ts";
import { agentNeeds } from "../../src/workspace/sandbox/agent.ts";

async function turnOf(name, variables, codexSettings = "") {
  const HOME = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-clouds-"));
  onTestFinished(() => fs.rmSync(HOME, { recursive: true }));
  fs.mkdirSync(path.join(HOME, ".codex"));
  fs.writeFileSync(path.join(HOME, ".codex/config.toml"), codexSettings);
  const env = { HOME, ...variables };
  const agent = { harness: name };
  const harness = await loadHarness(name, []);
  const { hosts, places } = await agentNeeds({ env, ports: { harness: () => harness } }, agent);
  return {
    reaches: (host) => isListed(hosts, endpointOf(`${host}:443`)),
    logins: places.map((place) => path.basename(place.path)).filter((each) => [".aws", "gcloud"].includes(each)),
    env: pickEnv(env, variablesFor(harness, agent, env)),
  };
}

test.for([
  ["MANTLE", "bedrock-mantle.eu-west-1.api.aws", ".aws"],
  ["ANTHROPIC_AWS", "aws-external-anthropic.eu-west-1.api.aws", ".aws"],
  ["VERTEX", "aiplatform.us.rep.googleapis.com", "gcloud"],
  ["VERTEX", "aiplatform.eu.rep.googleapis.com", "gcloud"],
  ["ANTHROPIC_GOOGLE_CLOUD", "claude.googleapis.com", "gcloud"],
])("CLAUDE_CODE_USE_%s opens %s and the login in %s", async ([name, host, login]) => {
  const turnWith = (value) => turnOf("claude", { AWS_REGION: "eu-west-1", [`CLAUDE_CODE_USE_${name}`]: value });
  const on = await turnWith("1");
  const off = await turnWith("0");
  expect([on.reaches(host), on.logins, off.reaches(host), off.logins]).toEqual([true, [login], false, []]);
  expect(["storage.googleapis.com", "mine.lambda-url.eu-west-1.api.aws"].filter(on.reaches)).toEqual([]);
});

test("Codex gets AWS's variables, login and regions only on Bedrock", async () => {
  const aws = { AWS_REGION: "eu-west-1", AWS_BEARER_TOKEN_BEDROCK: "dummy" };
  const region = '[model_providers.amazon-bedrock.aws]\nregion = "us-west-2"\n';
  const hosts = ["eu-west-1", "us-west-2"].map((each) => `bedrock-mantle.${each}.api.aws`);
  const on = await turnOf("codex", aws, `model_provider = "amazon-bedrock"\n${region}`);
  expect([hosts.filter(on.reaches), on.logins, on.env]).toEqual([hosts, [".aws"], aws]);
  const off = await turnOf("codex", aws, region);
  expect([hosts.filter(off.reaches), off.logins, off.env]).toEqual([[], [], {}]);
});
