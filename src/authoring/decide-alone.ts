import { NIL, v5 as uuid } from 'uuid';
import { decide, refuse } from '../engine/decide.ts';
import { decideJob, type EventInput, type Decider, type Outcome } from '../engine/job.ts';
import type { DecisionInput } from '../engine/context.ts';
import { newFolder } from '../model/folder.ts';
import { sha256 } from '../runtime/crypto.ts';

/**
 * Decides an event as a server would, but as if its item were the only one, so no script can queue another event. Any
 * folder that the item is routed to accepts it, like a folder with no table.
 */
export async function decideAlone(situation: DecisionInput): Promise<Outcome> {
  const { event, seed, item, folder, now } = situation;
  const plainStore = (name: string) => ({ ...newFolder(name, {}), workflow: null });
  const situationOf = (one: EventInput): DecisionInput =>
    one.event === event
      ? { ...situation, ...one }
      : { ...situation, ...one, folder: plainStore(one.folder.name), table: null };
  const decider: Decider = {
    now,
    begin() {},
    decide: (one) => decide(situationOf(one)),
    refuse: (one, problem) => refuse(situationOf(one), problem),
    followersOf: () => [],
    identify: (key) => ({ seed: key, itemId: uuid(key, NIL) }),
    hashOf: sha256,
  };
  const source = {
    ...situation.others,
    item: () => item ?? undefined,
    folder: (name: string) => (name === folder.name ? folder : plainStore(name)),
  };
  return (await decideJob({ events: [{ event, seed }], atomic: false }, source, decider))[0]!;
}
