import { addTrouble } from '../../sinks/recorder.ts';
import { partsOfLane } from '../../store/outbox/lanes.ts';
import { deliveryCause } from '../../store/outbox/steering.ts';
import type { AnyOutgoing } from '../../store/outbox/outbox.ts';
import type { Writes } from '../../store/commit/writes.ts';

/** An alert that fails is only listed in the outbox: an alert about it would fail too. */
export function reportFailure(writes: Writes, message: AnyOutgoing, words: string, now: number): void {
  const { id, itemId, folder, letter, lane } = message;
  if (letter.kind === 'alert') return;
  // An endpoint that is down is one trouble, however many calls fail.
  const about =
    letter.kind === 'webhook'
      ? ({ kind: 'webhook', cause: deliveryCause(partsOfLane(lane).home), itemId: null, folder: null } as const)
      : ({ kind: 'delivery', cause: deliveryCause(id), itemId, folder } as const);
  addTrouble(writes, { ...about, detail: `${words} (/api/outbox/${id})`, remedy: { outboxId: id } }, now);
}

/** A fault may be that of one sender alone, whom the relay does not allow. */
export const faultCause = (transport: string, sender: string): string => `transport ${transport} ${sender}`;

export function reportFault(writes: Writes, message: AnyOutgoing, transport: string, fault: string, now: number): void {
  const { sender, folder, letter } = message;
  if (letter.kind === 'alert') return;
  const detail = `Mail from ${sender} is waiting for the transport "${transport}", and will go once this is put right: ${fault}`;
  const cause = faultCause(transport, sender);
  addTrouble(writes, { kind: 'transport', cause, itemId: null, folder, detail, remedy: { transport: true } }, now);
}
