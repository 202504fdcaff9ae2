import type { Claimed } from '../../store/claims.ts';
import { RESPONSES_PER_HOUR, type Tried } from '../../store/outbox/lanes.ts';
import type { Fate } from '../../store/outbox/outbox.ts';

const HOUR_MS = 3600_000;

/**
 * Until when to put off responses to anyone who has had their fill for the hour, as a robot that answers everything
 * would have. By id, for those that must wait.
 */
export function overTheCap(messages: Claimed<Tried>[], now: number): Map<string, number> {
  const sent = new Map<string, number[]>();
  const putOff = new Map<string, number>();
  for (const { id, letter, responded } of messages) {
    if (letter.kind === 'webhook' || !letter.respondsTo) continue;
    const times = sent.get(letter.respondsTo) ?? (responded ?? []).map(Number);
    const oldest = times.at(-RESPONSES_PER_HOUR);
    if (oldest === undefined) sent.set(letter.respondsTo, [...times, now]);
    else putOff.set(id, oldest + HOUR_MS);
  }
  return putOff;
}

/**
 * An automatic entry may be stale, or come of a report that anyone who knew a Message-ID could write. So it holds back
 * only the mail of sets, and not once that is sent again by a person who knows of the failure.
 */
export function suppressedFates({ letter, suppressed, cycleStart, queuedBy }: Tried, left: string[]): Fate[] {
  if (!suppressed || letter.kind === 'alert') return [];
  const heedsAutomatic = queuedBy !== null && cycleStart === 0;
  return suppressed
    .filter(({ address, isAutomatic }) => left.includes(address) && (heedsAutomatic || !isAutomatic))
    .map(({ address, reason }) => ({
      address,
      status: 'suppressed',
      reply: `The address is on the suppression list${reason && `: ${reason}`}`,
    }));
}
