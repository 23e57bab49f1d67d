// Places a plan's increments for a drawing, so that no edge passes behind a box.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

export interface Layout {
  width: number;
  height: number;
  box: { width: number; height: number };
  /** By id: the top left corner. */
  nodes: Record<string, Point>;
  /** `path` is an SVG path, with its arrowhead. */
  edges: { from: string; to: string; path: string }[];
}

type Increments = readonly { id: string; needs: readonly string[] }[];

const BOX = { width: 200, height: 54 };
/** What fits on a desk's screen without scrolling. */
const ROOM = 1100;

/**
 * dagre's points are the two ends and, between them, one in each gap and one in each rank that the edge crosses.
 * Straight lines through them cut the corners of boxes, so this goes straight through each rank, and bends only in the gaps.
 */
function pathThrough(stops: Point[], isAcross: boolean): string {
  const [along, side] = isAcross ? (["x", "y"] as const) : (["y", "x"] as const);
  const at = (main: number, cross: number): string =>
    (isAcross ? [main, cross] : [cross, main]).map(Math.round).join(" ");
  return stops
    .map((to, index) => {
      const from = stops[index - 1];
      if (!from) return "";
      const sign = Math.sign(to[along] - from[along]);
      const half = (sign * (isAcross ? BOX.width : BOX.height)) / 2;
      const start = from[along] + half;
      const end = to[along] - half;
      const middle = (from[along] + to[along]) / 2;
      const curve = `${index === 1 ? "M" : "L"}${at(start, from[side])}C${at(middle, from[side])} ${at(middle, to[side])} ${at(end, to[side])}`;
      const head = `M${at(end - 5 * sign, to[side] - 4)}L${at(end, to[side])}L${at(end - 5 * sign, to[side] + 4)}`;
      return index === stops.length - 1 ? curve + head : curve;
    })
    .join("");
}

function laidOut(increments: Increments, isAcross: boolean): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: isAcross ? "LR" : "TB", nodesep: 16, edgesep: 16, ranksep: 64, marginx: 2, marginy: 2 });
  for (const { id } of increments) graph.setNode(id, { ...BOX });
  for (const { id, needs } of increments)
    for (const other of needs) if (other !== id && graph.hasNode(other)) graph.setEdge(other, id, {});
  layout(graph);

  const centre = (id: string): Point => ({ x: graph.node(id).x ?? 0, y: graph.node(id).y ?? 0 });
  const corner = (id: string): Point => ({ x: centre(id).x - BOX.width / 2, y: centre(id).y - BOX.height / 2 });
  const edges = graph.edges().map(({ v: from, w: to }) => {
    const inRanks = (graph.edge(from, to).points ?? []).slice(1, -1).filter((_, index) => index % 2 === 1);
    return { from, to, stops: [centre(from), ...inRanks, centre(to)] };
  });
  // dagre's own size leaves out an edge that goes around all the boxes.
  const points = edges.flatMap(({ stops }) => stops);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width: Math.ceil(Math.max(width, ...points.map(({ x }) => x + 2))),
    height: Math.ceil(Math.max(height, ...points.map(({ y }) => y + 2))),
    box: BOX,
    nodes: Object.fromEntries(increments.map(({ id }) => [id, corner(id)])),
    edges: edges.map(({ from, to, stops }) => ({ from, to, path: pathThrough(stops, isAcross) })),
  };
}

/** From left to right, unless that needs more than `room` and from top to bottom is narrower. */
export function layOut(increments: Increments, room = ROOM): Layout {
  const across = laidOut(increments, true);
  const down = across.width > room ? laidOut(increments, false) : across;
  return down.width < across.width ? down : across;
}
