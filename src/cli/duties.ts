import type { Sealer } from '../audit/sealer.ts';
import type { Inbox } from '../mail/in/inbox.ts';
import type { MailParts } from '../mail/parts.ts';
import { Duty } from '../runtime/duty.ts';
import { overlapping } from '../runtime/overlapping.ts';
import { forgetOldSignIns } from '../sinks/administration/sessions.ts';
import { forgetOldKeys } from '../sinks/idempotency.ts';
import { alertOfIncidents } from '../sinks/incidents.ts';
import { Expiry } from '../sinks/retention/expiry.ts';
import { Sweep } from '../sinks/sweep.ts';
import { fireDueTimers } from '../sinks/timers.ts';

/** How soon a node finds work that falls due, or that another node left. Its own new work wakes it at once. */
const POLL_MS = 300;

type Worker = { work(): Promise<boolean> };
type Workers = { inbox: Inbox } & Record<'outbox' | 'sources' | 'indexer' | 'watcher' | 'observers', Worker>;
type Alerts = Parameters<typeof alertOfIncidents>[1];

/** Starts all the work that goes on in the background. */
export function startDuties(parts: MailParts & { sealer: Sealer }, workers: Workers, alerts: Alerts) {
  const { inbox, outbox, sources, indexer, watcher, observers } = workers;
  const { log, sinks, registry, clock, sealer } = parts;
  const [expiry, sweep] = [new Expiry(parts), new Sweep(parts)];
  const duties = {
    registry: new Duty('registry', POLL_MS, log, () => registry.refresh().then(() => false)),
    inbox: new Duty(
      'inbox',
      POLL_MS,
      log,
      overlapping((letGo) => inbox.work(letGo)),
    ),
    timers: new Duty(
      'timers',
      POLL_MS,
      log,
      overlapping((letGo) => fireDueTimers(parts, letGo)),
    ),
    alerts: new Duty('alerts', 1000, log, () => alertOfIncidents(parts, alerts)),
    outbox: new Duty('outbox', POLL_MS, log, () => outbox.work()),
    sources: new Duty('sources', 1000, log, () => sources.work()),
    indexing: new Duty('indexing', POLL_MS, log, () => indexer.work()),
    watching: new Duty('watching', 1000, log, () => watcher.work()),
    observing: new Duty('observing', POLL_MS, log, () => observers.work()),
    sweeping: new Duty('sweeping', 60_000, log, () => sweep.work()),
    tidying: new Duty('tidying', 60_000, log, () => forgetOldKeys(parts)),
    signIns: new Duty('sign-ins', 60_000, log, () => forgetOldSignIns(parts).then(() => false)),
    retention: new Duty('retention', 60_000, log, () => expiry.work()),
    sealing: new Duty('sealing', 1000, log, () => sealer.seal(parts)),
  };
  sinks.on('committed', (writes) => {
    const now = new Date(clock()).toISOString();
    const isDue = ({ dueAt }: { dueAt: string }) => dueAt <= now;
    if (writes.rows('arrivals').length) void duties.inbox.wake();
    if (writes.rows('wakes').some(isDue)) void duties.timers.wake();
    if (writes.rows('letters').some(isDue)) void duties.outbox.wake();
  });
  const all = Object.values(duties);
  for (const duty of all) duty.start();

  return {
    /** Resolves once nothing that is due is left to do. */
    async settle(): Promise<void> {
      for (let isBusy = true; isBusy;) {
        isBusy = false;
        for (const duty of all) isBusy = (await duty.wake()) || isBusy;
      }
    },
    async stop(): Promise<void> {
      await Promise.all(all.map((duty) => duty.stop()));
      // What is left unsealed could be rewritten unseen for as long as the server is down.
      await sealer.catchUp(parts).catch((error: unknown) => log.warn({ err: error }, 'the last entries are unsealed'));
    },
  };
}
