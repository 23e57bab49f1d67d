// A run's connection to its runner.
import path from "node:path";
import { type RemoteConfig, remoteOfConfig } from "../config/sections/runner.ts";
import type { State } from "../engine/state.ts";
import type { RemoteRunner } from "../ports/remote-runner.ts";
import type { Services } from "../run/context.ts";
import { cloneId } from "../run/publishing/published.ts";
import { pickEnv } from "../system/env.ts";
import { inFull, UserError } from "../system/errors.ts";
import { milliseconds } from "../system/time.ts";
import { withoutForgeTokens } from "../workspace/copies/environment.ts";
import { deleteRefs, listRefs } from "./bundle.ts";
import { digest, JOB_REFS, keyOf, SHA256, slug } from "./jobs.ts";
import { identityOf, type JobRequest } from "./requests.ts";
import { Transport } from "./transport.ts";
import { refuseWhatCannotTravel } from "./travel.ts";

type Machine = Pick<Services, "repo" | "env" | "ports" | "gitSettings">;
type Linked = Machine & Pick<Services, "observer"> & { state: State };

const patienceOf = ({ patience }: RemoteConfig): number => milliseconds(patience);

export function openRunner(
  { repo, env, ports, gitSettings }: Machine,
  config: RemoteConfig,
  key: string,
  notice: (text: string) => void,
): Promise<RemoteRunner> {
  const format = gitSettings.get("extensions.objectformat") === "sha256" ? SHA256 : "";
  const project = `${slug(path.basename(repo.root))}-${digest(cloneId(repo))}${format}`;
  const bareEnv = withoutForgeTokens(pickEnv(env, ["*"]));
  return ports.remoteRunner(config, { env, bareEnv, project, key, patience: patienceOf(config), notice });
}

export class Link {
  #order: Promise<JobRequest> | undefined;

  private constructor(
    private readonly run: Linked,
    private readonly config: RemoteConfig,
    readonly runner: RemoteRunner,
  ) {}

  static readonly #open = new WeakMap<RemoteConfig, Promise<Link>>();

  /** One for as long as the run's configuration stays the same. */
  static of(run: Linked): Promise<Link> {
    const { state, observer } = run;
    const config = remoteOfConfig(state.config);
    if (!config) throw new Error(`run ${state.run} has no remote runner`);
    const link =
      Link.#open.get(config) ??
      openRunner(run, config, keyOf(state), (text) => observer.notice(state.run, text)).then(
        (runner) => new Link(run, config, runner),
      );
    Link.#open.set(config, link);
    return link;
  }

  async post(signal: AbortSignal, patience = patienceOf(this.config)): Promise<Transport> {
    const { repo, observer, state } = this.run;
    const notice = (text: string): void => observer.notice(state.run, text);
    return new Transport(repo, await this.runner.exchange(signal), { patience, signal, notice });
  }

  /** What every order says. The first call also sends what every job needs. */
  order(post: Transport): Promise<JobRequest> {
    const { repo, state, ports } = this.run;
    const first = async (): Promise<JobRequest> => {
      await refuseWhatCannotTravel(this.run, this.config, state.base);
      const [identity] = await Promise.all([identityOf(repo.git), post.sendBase(state.base)]);
      return { version: ports.version, identity };
    };
    return (this.#order ??= first().catch((error: unknown) => {
      this.#order = undefined;
      throw error;
    }));
  }

  /** Lets the runner go. Once the run has ended, all that it sent goes too, but for the refs that `spares` names. */
  async rest(hasEnded: boolean, spares: (ref: string) => boolean = () => false): Promise<void> {
    const { repo, state, observer } = this.run;
    const own = `${JOB_REFS}/${keyOf(state)}/`;
    try {
      if (Object.keys(await listRefs(repo.git, own)).length === 0) return;
      await this.runner.rest(hasEnded);
      if (!hasEnded) return;
      // Over ssh, the exchange is the machine's own repository, which it has just cleared.
      if (this.config.type === "temporal") {
        const post = await this.post(new AbortController().signal, 5000);
        await post.remove((await post.list(keyOf(state))).filter((ref) => !spares(ref)));
      }
      await deleteRefs(repo.git, own);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      observer.notice(state.run, `its runner was not released: ${inFull(error)}`);
    }
  }
}
