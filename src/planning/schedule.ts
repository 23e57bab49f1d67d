// What to do next about a feature's increments. Independent ones are built side by side, each on the top as it was
// when they began. One that is ready is then moved onto the top as it is now, proven again there, and becomes the top.
import type { Child } from "../engine/feature/feature.ts";

/** A branch to stand on. A null commit follows the base branch wherever it goes. */
export interface StackBase {
  branch: string;
  commit: string | null;
}

export interface View {
  /** `void`: it ended ready, and something has changed since. `held`: only a person can move it. */
  standing: "working" | "ready" | "void" | "held";
  /** What it stands on, and what it offers the next one to stand on. */
  on: StackBase;
  own: StackBase;
}

interface Scene {
  increments: readonly { id: string; needs: readonly string[] }[];
  children: readonly Child[];
  views: ReadonlyMap<string, View>;
  floor: StackBase;
  /** In a stack, those that are placed stay as branches of their own. */
  isStack: boolean;
  /** Those that may not start yet, whatever they need. */
  held?: readonly string[];
}

export type Move =
  | { kind: "start" | "restack"; id: string; onto: StackBase }
  | { kind: "place" | "resume"; id: string }
  | { kind: "finish"; top: StackBase }
  | { kind: "wait" };

const same = (one: StackBase, other: StackBase): boolean => one.branch === other.branch && one.commit === other.commit;
const isDone = ({ outcome }: Child): boolean => outcome === "placed" || outcome === "merged";

/** No moves means that only a person can help. */
export function nextMoves({ increments, children, views, floor, isStack, held = [] }: Scene): Move[] {
  const moves: Move[] = [];
  const included = new Set(
    children.filter((child) => child.outcome === "merged" || (isDone(child) && !isStack)).map(({ id }) => id),
  );
  let top = floor;
  let isSound = true;
  for (const { id } of isStack ? children.filter(({ outcome }) => outcome === "placed") : []) {
    const view = views.get(id);
    const hasEnded = view?.standing === "ready" || view?.standing === "void";
    if (hasEnded && !same(view.on, top)) moves.push({ kind: "restack", id, onto: top });
    else if (view?.standing === "void") moves.push({ kind: "resume", id });
    isSound = moves.length === 0 && view?.standing === "ready";
    if (!isSound || !view) break;
    top = view.own;
    included.add(id);
  }

  const loose = children
    .filter((child) => !isDone(child))
    .flatMap((child) => {
      const view = views.get(child.id);
      return view ? [{ ...child, ...view }] : [];
    });
  moves.push(...loose.filter(({ standing }) => standing === "void").map(({ id }) => ({ kind: "resume", id }) as const));
  const ready = isSound ? loose.filter(({ standing }) => standing === "ready") : [];
  const fitting = ready.find(({ on }) => same(on, top));
  if (fitting) return [{ kind: "place", id: fitting.id }];
  // One at a time: each moves the top, and the next would have to follow it again.
  const [first] = loose.some(({ outcome, standing }) => outcome === "restacking" && standing === "working")
    ? []
    : ready;
  if (first) moves.push({ kind: "restack", id: first.id, onto: top });

  const unstarted = increments.filter(({ id }) => !children.some((child) => child.id === id));
  moves.push(
    ...unstarted
      .filter(({ id, needs }) => !held.includes(id) && needs.every((id) => included.has(id)))
      .map(({ id }) => ({ kind: "start", id, onto: top }) as const),
  );
  if (moves.length > 0) return moves;
  if (increments.every(({ id }) => included.has(id))) return [{ kind: "finish", top }];
  return [...views.values()].some(({ standing }) => standing === "working") ? [{ kind: "wait" }] : [];
}
