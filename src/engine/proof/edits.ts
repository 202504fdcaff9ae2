import type { TableSource } from '../../model/table.ts';
import { ANYTHING } from '../table/scripts/item-writes.ts';
import type { Step } from './steps.ts';

/** Says how a step may change what a rule covers, if it may. */
export type EditIn = (step: Step) => string | undefined;

export function editsTo(covers: readonly string[] | undefined, protect: TableSource['protect'] = {}): EditIn {
  const open = covers?.filter((name) => !(Object.hasOwn(protect, name) && protect[name]?.length === 0));

  // Neither `manual` nor `edits` helps: a transition carries fields, and `edits` does not bind an administrator.
  function byActor({ row, guards: { unchanged } }: Step): string | undefined {
    if (row.event !== 'onChange' || unchanged === 'all') return undefined;
    const name = open ? open.find((one) => !unchanged.includes(one)) : 'the item';
    return name === undefined ? undefined : `whoever fires it can edit ${name}`;
  }

  function byScript({ deeds }: Step): string | undefined {
    for (const { writes } of deeds) {
      const target = writes.find((one) => one === ANYTHING || !covers || covers.includes(one));
      if (target !== undefined) return `its scripts may change ${target === ANYTHING ? 'any field' : target}`;
    }
    return undefined;
  }

  return (step) => byActor(step) ?? byScript(step);
}
