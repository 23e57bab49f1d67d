// A plan's increments as rows with lines beside them, as git draws a history. So it fits any width, and any title.

export interface Rail {
  id: string;
  /** Where its dot is, from the row's top left corner. */
  x: number;
  y: number;
  /** SVG paths, which the row cuts off at its own height. A line that ends at this row's dot says whose it is. */
  lines: { path: string; lane: number; from?: string }[];
  lane: number;
}

export interface Layout {
  width: number;
  /** Each after those that it needs. */
  rows: Rail[];
}

interface Node {
  id: string;
  needs: readonly string[];
}

const DOT = 22;
const BOTTOM = 5000;
const PITCH = 14;
const MARGIN = 6;
/** Many lanes move closer together, to leave a phone room for the titles. */
const WIDEST = 100;

/** The plan's own order, as far as the dependencies allow. A cycle is broken at its first increment. */
function inOrder(increments: readonly Node[]): Node[] {
  const left = [...increments];
  const isFree = ({ needs }: Node): boolean => !left.some(({ id }) => needs.includes(id));
  return increments.flatMap(() => left.splice(Math.max(0, left.findIndex(isFree)), 1));
}

/** For each row: whose line each lane holds above it and below it, and the lane of its own dot. */
function lanesOf(nodes: Node[]): (Node & { lane: number; above: (string | null)[]; below: (string | null)[] })[] {
  let above: (string | null)[] = [];
  return nodes.map((node, row) => {
    const isNeededLater = (id: string | null): boolean =>
      id !== null && nodes.slice(row + 1).some(({ needs }) => needs.includes(id));
    const below = above.map((id) => (isNeededLater(id) ? id : null));
    const lane = [...below, null].indexOf(null);
    below[lane] = isNeededLater(node.id) ? node.id : null;
    const placed = { ...node, lane, above, below };
    above = below;
    return placed;
  });
}

export function layOut(increments: readonly Node[]): Layout {
  const placed = lanesOf(inOrder(increments));
  const last = Math.max(0, ...placed.map(({ lane }) => lane));
  const pitch = Math.min(PITCH, WIDEST / last);
  const xOf = (lane: number): number => Math.round(MARGIN + lane * pitch);
  const rows = placed.map(({ id, needs, lane: own, above, below }): Rail => {
    const x = xOf(own);
    const joining = above.flatMap((from, lane) => {
      const bend = xOf(lane) + Math.sign(own - lane) * Math.min(pitch, 10);
      const path = `M${xOf(lane)} 0V${DOT - 10}Q${xOf(lane)} ${DOT} ${bend} ${DOT}H${x}`;
      return from !== null && needs.includes(from) ? { path, lane, from } : [];
    });
    const leaving = below.flatMap((whose, lane) =>
      whose === null ? [] : { path: `M${xOf(lane)} ${lane === own ? DOT : 0}V${BOTTOM}`, lane },
    );
    return { id, x, y: DOT, lane: own, lines: [...leaving, ...joining] };
  });
  return { width: xOf(last) + MARGIN, rows };
}
