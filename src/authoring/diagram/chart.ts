import { ANY_STATE } from '../../engine/table/rows.ts';
import { Refusal } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import { captionOf, visible, type Caption } from './captions.ts';
import { readableTable } from '../drafts.ts';

/** Layout takes more than linear time, and nobody can read a picture with more. Mermaid stops at the same number. */
const MAX_ARROWS = 500;
const MAX_CAPTIONS = 10_000;

export interface Box {
  /** Ours, so that no name is ever part of a format's syntax. */
  id: string;
  kind: 'start' | 'state' | 'final' | 'any' | 'deleted';
  name: string;
  /** The rows that leave the item in this state. */
  inside: Caption[];
}

/** All the rows that lead from one box to another. */
export interface Arrow {
  from: Box;
  to: Box;
  captions: Caption[];
}

export interface Chart {
  title: string;
  boxes: Box[];
  arrows: Arrow[];
}

export function chartOf(table: unknown, describe: (row: Row) => Caption | undefined = captionOf): Chart {
  const { source, rows } = readableTable(table);
  const final = new Set(source.final);
  const boxes = new Map<string, Box>();
  const arrows = new Map<string, Arrow>();

  function box(kind: Box['kind'], name: string): Box {
    const key = `${kind} ${name}`;
    if (!boxes.has(key)) boxes.set(key, { id: `s${boxes.size}`, kind, name: visible(name) || '\uFFFD', inside: [] });
    return boxes.get(key)!;
  }
  const stateBox = (state: string) =>
    state === ANY_STATE ? box('any', 'Any state') : box(final.has(state) ? 'final' : 'state', state);

  function connect(from: Box, to: Box, caption: Caption): void {
    const key = `${from.id} ${to.id}`;
    if (!arrows.has(key)) arrows.set(key, { from, to, captions: [] });
    arrows.get(key)!.captions.push(caption);
  }

  let captions = 0;
  for (const row of rows) {
    const caption = describe(row);
    if (!caption) continue;
    const states = row.states.includes(ANY_STATE) ? [ANY_STATE] : row.states;
    for (const from of row.event === 'onCreate' ? [box('start', 'Start')] : states.map(stateBox)) {
      const next = row.newState === undefined ? undefined : stateBox(row.newState);
      const to = row.event === 'onDelete' ? box('deleted', 'Deleted') : next;
      if (!to) from.inside.push(caption);
      else if (to === from) from.inside.push({ ...caption, trigger: [...caption.trigger, 'enters again'] });
      else connect(from, to, caption);
      if (arrows.size > MAX_ARROWS || ++captions > MAX_CAPTIONS) {
        throw new Refusal('too_large', `A diagram holds up to ${MAX_ARROWS} arrows and ${MAX_CAPTIONS} labels.`);
      }
    }
  }
  return { title: source.name ?? 'Workflow', boxes: [...boxes.values()], arrows: [...arrows.values()] };
}
