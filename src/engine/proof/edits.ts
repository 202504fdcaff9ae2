import type { TableSource } from '../../model/table.ts';
import { nameRowWithin } from '../table/rows.ts';
import { ANYTHING } from '../table/scripts/item-writes.ts';
import type { Step } from './steps.ts';

/** Says how a step may change what a rule covers, if it may, and how to stop that. */
export type EditIn = (step: Step) => { note: string; fix: string } | undefined;

const OR_COVER_LESS = `or list in the rule's "covers" only the fields that matter`;

export function editsTo(covers: readonly string[] | undefined, protect: TableSource['protect'] = {}): EditIn {
  const open = covers?.filter((name) => !(Object.hasOwn(protect, name) && protect[name]?.length === 0));

  // Neither `manual` nor `edits` helps: a transition carries fields, and `edits` does not bind an administrator.
  function byActor({ row, guards: { unchanged } }: Step): ReturnType<EditIn> {
    if (row.event !== 'onChange' || unchanged === 'all') return undefined;
    const name = open ? open.find((one) => !unchanged.includes(one)) : 'the item';
    if (name === undefined) return undefined;
    const fix = `add "event.changed.length === 0" to the condition of ${nameRowWithin(row)}, ${OR_COVER_LESS}`;
    return { note: `whoever fires it can edit ${name}`, fix };
  }

  function byScript({ row, deeds }: Step): ReturnType<EditIn> {
    for (const { writes } of deeds) {
      const target = writes.find((one) => one === ANYTHING || !covers || covers.includes(one));
      if (target === undefined) continue;
      const fix = `take that change out of the scripts that run with ${nameRowWithin(row)}, ${OR_COVER_LESS}`;
      return { note: `its scripts may change ${target === ANYTHING ? 'any field' : target}`, fix };
    }
    return undefined;
  }

  return (step) => byActor(step) ?? byScript(step);
}
