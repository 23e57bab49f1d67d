import { useEffect, useState } from "preact/hooks";
import type { Problem } from "../../src/cli/view/api.ts";
import { problemOf, REACHED, request, UNREACHABLE } from "./client.ts";

export interface Live<T> {
  data?: T;
  /** With `data`, that is as it last was and may be out of date. */
  problem?: Problem;
}

const REFRESH = "gantry-refresh";
export const refreshAll = (): void => void dispatchEvent(new Event(REFRESH));

/** Asks again after `pause` milliseconds while the tab is in view. With no pause, it asks until it has an answer. */
export function useLive<T>(path: string, pause?: number | ((data: T) => number)): Live<T> {
  const [state, setState] = useState<Live<T> & { path: string }>({ path });
  useEffect(() => {
    let timer = 0;
    let asked = 0;
    let data: T | undefined;
    let etag: string | undefined;
    async function look(): Promise<void> {
      clearTimeout(timer);
      const mine = (asked += 1);
      let wait: number | undefined = 2000;
      try {
        const response = await request(path, { etag });
        const fresh = response.status === 304 ? (data as T) : ((await response.json()) as T);
        if (mine !== asked) return;
        if (response.status !== 304) setState({ path, data: (data = fresh) });
        etag = response.headers.get("etag") ?? undefined;
        wait = typeof pause === "function" ? pause(fresh) : pause;
      } catch (error) {
        if (mine !== asked) return;
        etag = undefined;
        setState({ path, data, problem: problemOf(error) });
      }
      if (wait !== undefined) timer = window.setTimeout(wake, document.hidden ? Math.max(wait, 10_000) : wait);
    }
    const wake = (): void => void look();
    const stop = new AbortController();
    if (pause !== undefined) {
      addEventListener(REFRESH, wake, stop);
      document.addEventListener("visibilitychange", wake, stop);
    }
    wake();
    return () => {
      asked = -Infinity;
      clearTimeout(timer);
      stop.abort();
    };
  }, [path]);
  return state.path === path ? state : {};
}

/** The time, for durations that go on. */
export function useNow(every: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), every);
    return () => clearInterval(timer);
  }, [every]);
  return Date.now();
}

/** A problem that is forgotten once the server answers again, if it was that it did not. */
export function useProblem(): [Problem | undefined, (problem: Problem | undefined) => void] {
  const [problem, setProblem] = useState<Problem>();
  useEffect(() => {
    const forget = (): void => setProblem((now) => (now === UNREACHABLE ? undefined : now));
    addEventListener(REACHED, forget);
    return () => removeEventListener(REACHED, forget);
  }, []);
  return [problem, setProblem];
}
