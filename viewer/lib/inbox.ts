// Which runs wait for a person, and in what order.
import type { Row, Standing } from "../../src/cli/view/api.ts";
import { useStored } from "./stored.ts";

/** The most pressing first. */
const NEEDY: Standing[] = ["awaiting_human", "blocked", "failed", "interrupted", "damaged", "paused"];
const MOST_DISMISSED = 1000;

export const isNeedy = ({ status, isTeams }: Row): boolean => NEEDY.includes(status) && !isTeams;

export interface Waiting {
  needy: Row[];
  ready: Row[];
  dismissed: Row[];
  /** Dismisses a run, or brings it back. */
  toggle: (row: Row) => void;
}

/** A run stays dismissed only for as long as nothing happens to it. */
const momentOf = ({ run, status, updated }: Row): string => `${run} ${status} ${updated}`;

export function useWaiting(rows: Row[]): Waiting {
  const [moments, store] = useStored<string>("gantry-dismissed");
  const known = new Set(moments);
  const isDismissed = (row: Row): boolean => known.has(momentOf(row));
  const withStatus = (status: Standing): Row[] =>
    rows.filter((row) => row.status === status && !row.isTeams && !isDismissed(row));
  return {
    needy: NEEDY.flatMap(withStatus),
    ready: withStatus("ready"),
    dismissed: rows.filter(isDismissed),
    toggle: (row) =>
      store(
        isDismissed(row)
          ? moments.filter((each) => each !== momentOf(row))
          : [...moments.slice(-MOST_DISMISSED), momentOf(row)],
      ),
  };
}

/** The one after `current` in the inbox, or else its first. */
export function nextAfter({ needy, ready }: Waiting, current: string | undefined): Row | undefined {
  const all = [...needy, ...ready];
  const next = all[(all.findIndex(({ run }) => run === current) + 1) % all.length];
  return next?.run === current ? undefined : next;
}
