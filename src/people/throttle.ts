import ipaddr from 'ipaddr.js';
import { Refusal } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import { countAttempt, hasSignedInFrom, uncountAttempt, type Counter } from '../store/credentials.ts';
import type { Db } from '../store/sql.ts';

export const WINDOW_MS = 15 * 60_000;
const DAY_MS = 24 * 3600_000;

/** `pair` is one account from one network. `account` is one account from all networks that it has not signed in from. */
interface Limit {
  per: 'network' | 'pair' | 'account';
  max: number;
  windowMs: number;
}

/** Counting stops at the first limit that is reached, so that one network alone cannot use up an account's attempts. */
const LIMITS = {
  password: [
    { per: 'network', max: 100, windowMs: WINDOW_MS },
    { per: 'pair', max: 5, windowMs: WINDOW_MS },
    { per: 'account', max: 20, windowMs: WINDOW_MS },
  ],
  mail: [
    { per: 'network', max: 100, windowMs: WINDOW_MS },
    { per: 'account', max: 3, windowMs: WINDOW_MS },
    { per: 'account', max: 10, windowMs: DAY_MS },
  ],
} satisfies Record<string, Limit[]>;

/** Refuses an attempt past a limit, and says how long to wait. */
export class Throttled extends Refusal {
  readonly seconds: number;

  constructor(waitMs: number) {
    super('overloaded', `There were too many attempts. Try again in ${Math.ceil(waitMs / 60_000)} min.`);
    this.seconds = Math.ceil(waitMs / 1000);
  }
}

/** An IPv6 address counts as its /64 network, since whoever has one address usually has them all. */
export function networkOf(ip: string): string {
  if (!ipaddr.isValid(ip)) return 'unknown';
  const address = ipaddr.process(ip);
  if (address instanceof ipaddr.IPv4) return address.toString();
  return `${new ipaddr.IPv6([...address.parts.slice(0, 4), 0, 0, 0, 0]).toString()}/64`;
}

/**
 * Counts an attempt before it is made, so that parallel ones count too, and gives a function that takes it back.
 * A network that the person has signed in from has counters of its own, which strangers elsewhere cannot fill.
 */
export async function throttle(
  { db, clock }: { db: Db; clock: Clock },
  kind: keyof typeof LIMITS,
  email: string,
  ip: string,
): Promise<() => Promise<void>> {
  const network = networkOf(ip);
  const now = new Date(clock());
  const isFamiliar = await hasSignedInFrom(db, email, network);
  const counted: Counter[] = [];
  for (const { per, max, windowMs } of LIMITS[kind]) {
    const counter = {
      name: `${kind} ${per} ${windowMs}`,
      email: per === 'network' ? '' : email,
      network: per === 'account' && !isFamiliar ? '' : network,
    };
    const { count, endsAt } = await countAttempt(db, counter, now, windowMs);
    if (count > max) throw new Throttled(endsAt.getTime() - now.getTime());
    counted.push(counter);
  }
  return async () => {
    for (const counter of counted) await uncountAttempt(db, counter);
  };
}
