import { ANY_STATE } from '../../engine/table/rows.ts';
import { Refusal } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import { captionOf, printable, type Caption } from './captions.ts';
import { readableTable } from '../drafts.ts';

/**
 * Layout time grows faster than the number of edges, and a larger diagram is unreadable. Mermaid has the same limit.
 */
const MAX_EDGES = 500;
const MAX_CAPTIONS = 10_000;

export interface ChartNode {
  /** A generated id, so that a state's name never becomes part of a format's syntax. */
  id: string;
  kind: 'start' | 'state' | 'final' | 'any' | 'deleted';
  name: string;
  /** The rows that keep the item in this state. */
  inside: Caption[];
}

/** All the rows that lead from one node to another. */
export interface ChartEdge {
  from: ChartNode;
  to: ChartNode;
  captions: Caption[];
}

interface Chart {
  title: string;
  nodes: ChartNode[];
  edges: ChartEdge[];
}

export function chartOf(table: unknown, describe: (row: Row) => Caption | undefined = captionOf): Chart {
  const { source, rows } = readableTable(table);
  const final = new Set(source.final);
  const nodes = new Map<string, ChartNode>();
  const edges = new Map<string, ChartEdge>();

  function node(kind: ChartNode['kind'], name: string): ChartNode {
    const added: ChartNode = { id: `s${nodes.size}`, kind, name: printable(name) || '\uFFFD', inside: [] };
    return nodes.getOrInsert(`${kind} ${name}`, added);
  }
  const stateNode = (state: string) =>
    state === ANY_STATE ? node('any', 'Any state') : node(final.has(state) ? 'final' : 'state', state);

  let captions = 0;
  for (const row of rows) {
    const caption = describe(row);
    if (!caption) continue;
    const states = row.states.includes(ANY_STATE) ? [ANY_STATE] : row.states;
    for (const from of row.event === 'onCreate' ? [node('start', 'Start')] : states.map(stateNode)) {
      const next = row.newState === undefined ? undefined : stateNode(row.newState);
      const to = row.event === 'onDelete' ? node('deleted', 'Deleted') : next;
      if (!to) from.inside.push(caption);
      else if (to === from) from.inside.push({ ...caption, trigger: [...caption.trigger, 'enters again'] });
      else edges.getOrInsert(`${from.id} ${to.id}`, { from, to, captions: [] }).captions.push(caption);
      if (edges.size > MAX_EDGES || ++captions > MAX_CAPTIONS) {
        throw new Refusal('too_large', `A diagram holds up to ${MAX_EDGES} arrows and ${MAX_CAPTIONS} labels.`);
      }
    }
  }
  return { title: source.name ?? 'Workflow', nodes: [...nodes.values()], edges: [...edges.values()] };
}
