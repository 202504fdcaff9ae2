import { Graph, layout } from '@dagrejs/dagre';
import { captionOf } from '../../../../../src/authoring/diagram/captions.ts';
import { ANY_STATE, type DraftRow, type Outline } from '../draft/outline.ts';

/** Layout time grows faster than the number of arrows, and layout runs while the author types. */
export const MAX_ARROWS = 150;
const MAX_INSIDE = 8;
const SIZES = { head: 36, line: 22, label: 36, letter: 6.6, widest: 200 };

interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are its centre. */
interface Bounds extends Point {
  width: number;
  height: number;
}

export interface RowLabel {
  index: number;
  name: string;
  trigger: string;
}

export interface Box extends Bounds {
  id: string;
  kind: 'start' | 'state' | 'final' | 'any' | 'deleted';
  name: string;
  /** The rows that keep the item in this state, and how many more are not listed. */
  inside: RowLabel[];
  more: number;
}

export interface Arrow extends Bounds, RowLabel {
  from: Box;
  to: Box;
  points: Point[];
}

export interface Chart {
  boxes: Box[];
  arrows: Arrow[];
}

const NOWHERE = { x: 0, y: 0, width: 0, height: 0 };

const widthOf = (texts: string[], least: number) =>
  Math.min(SIZES.widest, Math.max(least, ...texts.map(({ length }) => Math.ceil(length * SIZES.letter) + 20)));

export function labelOfRow(row: DraftRow): RowLabel {
  const { name, trigger } = captionOf(row);
  return { index: row.index, name, trigger: trigger.join(' ') };
}

/** Builds a box for each state, and an arrow for each row and each state that it leaves. `layOut` positions them. */
export function chartOf({ rows, states, final }: Outline): Chart {
  const boxes = new Map<string, Box>();
  const arrows: Arrow[] = [];
  function box(kind: Box['kind'], name: string): Box {
    const key = `${kind} ${name}`;
    if (!boxes.has(key)) boxes.set(key, { ...NOWHERE, id: `box${boxes.size}`, kind, name, inside: [], more: 0 });
    return boxes.get(key)!;
  }
  const stateBox = (state: string) =>
    state === ANY_STATE ? box('any', 'Any state') : box(final.includes(state) ? 'final' : 'state', state);

  const start = box('start', 'New item');
  for (const state of states) stateBox(state);
  for (const row of rows) {
    const tag = labelOfRow(row);
    const next = row.newState === undefined ? undefined : stateBox(row.newState);
    const to = row.event === 'onDelete' ? box('deleted', 'Deleted') : next;
    for (const from of row.event === 'onCreate' ? [start] : row.states.map(stateBox)) {
      if (to && to !== from) arrows.push({ ...NOWHERE, ...tag, from, to, points: [] });
      else if (from.inside.length < MAX_INSIDE) from.inside.push(tag);
      else from.more++;
    }
  }
  return { boxes: [...boxes.values()], arrows };
}

/** Sets the position of every box and arrow, and returns the size of the diagram. */
export function layOut({ boxes, arrows }: Chart): { width: number; height: number } {
  const graph = new Graph({ multigraph: true }).setGraph({ nodesep: 20, edgesep: 8, ranksep: 44 });
  for (const box of boxes) {
    const lines = box.inside.length + Math.sign(box.more);
    box.width = widthOf([`${box.name}      `, ...box.inside.map(({ name, trigger }) => `${name} ${trigger}`)], 112);
    box.height = SIZES.head + (lines && lines * SIZES.line + 8);
    graph.setNode(box.id, box);
  }
  for (const [number, arrow] of arrows.entries()) {
    const width = Math.min(160, widthOf([arrow.name, arrow.trigger], 60));
    graph.setEdge(
      arrow.from.id,
      arrow.to.id,
      Object.assign(arrow, { width, height: SIZES.label, labelpos: 'c' }),
      `${number}`,
    );
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph() as Partial<Bounds>;
  return { width, height };
}

/** An SVG path from the first point to the last, curving near those in between. */
export function pathThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const [next, isLastBend] = [points[index + 1], index === points.length - 2];
    if (index === 0) return `M${x},${y}`;
    if (!next) return points.length === 2 ? `L${x},${y}` : '';
    return `Q${x},${y} ${isLastBend ? next.x : (x + next.x) / 2},${isLastBend ? next.y : (y + next.y) / 2}`;
  });
  return steps.join('');
}
