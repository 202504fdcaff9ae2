import { GRACE_MS } from '../api/http-server.ts';
import type { Sealer } from '../audit/sealer.ts';
import type { Inbox } from '../mail/in/inbox.ts';
import type { MailParts } from '../mail/parts.ts';
import type { DutyName } from '../model/node.ts';
import { HEARTBEAT_MS } from '../operations/presence.ts';
import { Duty } from '../runtime/duty.ts';
import { overlapping } from '../runtime/overlapping.ts';
import type { Indexer } from '../search/indexer.ts';
import { forgetOldSignIns } from '../sinks/administration/sessions.ts';
import { forgetOldKeys } from '../sinks/idempotency.ts';
import { alertOfIncidents } from '../sinks/incidents.ts';
import { Expiry } from '../sinks/retention/expiry.ts';
import { Sweep } from '../sinks/sweep.ts';
import { fireDueTimers } from '../sinks/timers.ts';
import { poll } from './client/poll.ts';

/** How soon a node finds work that falls due, or that another node left. Its own new work wakes it at once. */
const POLL_MS = 300;
const MINUTE_MS = 60_000;

type Worker = { work(): Promise<boolean> };
type Workers = { inbox: Inbox; indexer: Indexer } & Record<
  'outbox' | 'sources' | 'watcher' | 'observers' | 'presence' | 'linkMailer' | 'pruning',
  Worker
>;

interface Orders {
  duties: DutyName[];
  alerts: Parameters<typeof alertOfIncidents>[1];
  /** Each takes up a renewed certificate. */
  renewals: (() => Promise<void>)[];
}

/** A round gives true if it found work, and is then run again at once. */
type Rounds = Record<string, [everyMs: number, round: () => Promise<unknown>]>;

function roundsOf(
  parts: MailParts & { sealer: Sealer },
  workers: Workers,
  { duties, alerts, renewals }: Orders,
): Rounds {
  const [expiry, sweep] = [new Expiry(parts), new Sweep(parts)];
  const ofEveryNode: Rounds = {
    registry: [POLL_MS, () => parts.registry.refresh()],
    presence: [HEARTBEAT_MS, () => workers.presence.work()],
    alerts: [1000, () => alertOfIncidents(parts, alerts)],
    signInMail: [1000, () => workers.linkMailer.work()],
    sealing: [1000, () => parts.sealer.seal(parts)],
    certificates: [MINUTE_MS, () => Promise.all(renewals.map((renew) => renew()))],
  };
  const ofDuty: Record<DutyName, Rounds> = {
    api: {},
    'mail-in': {
      inbox: [POLL_MS, overlapping((letGo) => workers.inbox.work(letGo))],
      sources: [1000, () => workers.sources.work()],
      watching: [1000, () => workers.watcher.work()],
    },
    timers: {
      timers: [POLL_MS, overlapping((letGo) => fireDueTimers(parts, letGo))],
      indexing: [1000, () => workers.indexer.work()],
      extracting: [POLL_MS, () => workers.indexer.extract('quick')],
      extractingSlowly: [1000, () => workers.indexer.extract('slow')],
      retention: [MINUTE_MS, () => expiry.work()],
      pruning: [MINUTE_MS, () => workers.pruning.work()],
      sweeping: [MINUTE_MS, () => sweep.work()],
      keys: [MINUTE_MS, () => forgetOldKeys(parts)],
      signIns: [MINUTE_MS, () => forgetOldSignIns(parts)],
    },
    'mail-out': {
      observing: [POLL_MS, () => workers.observers.work()],
      outbox: [POLL_MS, () => workers.outbox.work()],
    },
  };
  return Object.assign(ofEveryNode, ...duties.map((duty) => ofDuty[duty])) as Rounds;
}

/** Starts the work that goes on in the background of this node. */
export function startDuties(parts: MailParts & { sealer: Sealer }, workers: Workers, orders: Orders) {
  const { log, sinks, clock, sealer } = parts;
  const running = new Map(
    Object.entries(roundsOf(parts, workers, orders)).map(([name, [everyMs, round]]) => [
      name,
      new Duty(name, everyMs, log, async () => (await round()) === true),
    ]),
  );
  sinks.on('committed', (writes) => {
    const now = new Date(clock()).toISOString();
    const isDue = ({ dueAt }: { dueAt: string | null }) => dueAt !== null && dueAt <= now;
    if (writes.rows('arrivals').length) void running.get('inbox')?.wake();
    if (writes.rows('wakes').some(isDue)) void running.get('timers')?.wake();
    if (writes.rows('letters').some(isDue)) void running.get('outbox')?.wake();
  });
  const all = [...running.values()];
  for (const duty of all) duty.start();

  return {
    /** Resolves once nothing that is due is left to do. */
    async settle(): Promise<void> {
      // Its lanes run between its rounds, and may leave work for any other duty. So it goes first as well as last.
      const inTurn = [running.get('outbox') ?? [], all].flat();
      for (let isBusy = true; isBusy;) {
        isBusy = false;
        for (const duty of inTurn) isBusy = (await duty.wake()) || isBusy;
      }
    },
    async stop(): Promise<void> {
      await Promise.all(all.map((duty) => duty.stop()));
      // Events whose callers have hung up would otherwise meet a closed database.
      await poll(GRACE_MS, async () => sinks.waiting === 0 || undefined);
      // What is left unsealed could be rewritten unseen for as long as the server is down.
      await sealer.catchUp(parts).catch((error: unknown) => log.warn({ err: error }, 'the last entries are unsealed'));
    },
  };
}
