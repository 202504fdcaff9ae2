import { submitDueItems } from '../administration/schedules.ts';
import { alertOfIncidents } from '../administration/incidents.ts';
import { GRACE_MS } from '../api/http-server.ts';
import type { Inbox } from '../mail/in/inbox.ts';
import type { DutyName } from '../model/node.ts';
import { HEARTBEAT_MS } from '../operations/presence.ts';
import { forgetOldSignIns } from '../people/sessions.ts';
import { Expiry, Sweep } from '../retention/expiry.ts';
import { BackgroundJob, overlapping } from '../runtime/background-job.ts';
import { poll } from '../runtime/clock.ts';
import type { Indexer } from '../search/indexer.ts';
import { raiseFamilyEvents } from '../sinks/family-events.ts';
import { forgetOldKeys } from '../sinks/idempotency.ts';
import type { CommitParts } from '../sinks/parts.ts';
import type { Sinks } from '../sinks/sinks.ts';
import { fireDueTimers } from '../sinks/timers.ts';

/** How soon a node finds work that falls due, or that another node left. Its own new work wakes it at once. */
const POLL_MS = 300;
const MINUTE_MS = 60_000;

interface JobParts extends CommitParts {
  sinks: Sinks;
}

type Worker = { work(): Promise<boolean> };
type Workers = { inbox: Inbox; indexer: Indexer } & Record<
  'outbox' | 'sources' | 'watcher' | 'observers' | 'presence' | 'linkMailer' | 'pruning',
  Worker
>;

interface JobOptions {
  duties: DutyName[];
  alerts: Parameters<typeof alertOfIncidents>[1];
  /** Stops this node if it no longer has the site's mail settings. */
  checkMode: () => Promise<void>;
  /** Each of these reloads one listener's certificate if its files have changed. */
  renewals: (() => Promise<void>)[];
  /** How long mail that belongs to no item is kept. */
  outboxDays: number;
}

/** Jobs by name. One that resolves to true has found work, and is run again at once. */
type Jobs = Record<string, [everyMs: number, run: () => Promise<unknown>]>;

function jobsOf(
  parts: JobParts,
  workers: Workers,
  { duties, alerts, checkMode, renewals, outboxDays }: JobOptions,
): Jobs {
  const expiry = new Expiry(parts, outboxDays);
  const sweep = new Sweep(parts);
  const ofEveryNode: Jobs = {
    registry: [POLL_MS, () => parts.registry.refresh()],
    mode: [POLL_MS, checkMode],
    presence: [HEARTBEAT_MS, () => workers.presence.work()],
    alerts: [1000, () => alertOfIncidents(parts, alerts)],
    signInMail: [1000, () => workers.linkMailer.work()],
    sealing: [1000, () => parts.sealer.seal(parts)],
    certificates: [MINUTE_MS, () => Promise.all(renewals.map((renew) => renew()))],
  };
  const ofDuty: Record<DutyName, Jobs> = {
    api: {},
    'mail-in': {
      inbox: [POLL_MS, overlapping((release) => workers.inbox.work(release))],
      sources: [1000, () => workers.sources.work()],
      watching: [1000, () => workers.watcher.work()],
    },
    timers: {
      timers: [POLL_MS, overlapping((release) => fireDueTimers(parts, release))],
      family: [POLL_MS, overlapping((release) => raiseFamilyEvents(parts, release))],
      schedules: [1000, () => submitDueItems(parts)],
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
  return Object.assign(ofEveryNode, ...duties.map((duty) => ofDuty[duty])) as Jobs;
}

/** Starts the work that goes on in the background of this node. */
export function startBackgroundJobs(parts: JobParts, workers: Workers, options: JobOptions) {
  const { log, sinks, clock, sealer } = parts;
  const running = new Map(
    Object.entries(jobsOf(parts, workers, options)).map(([name, [everyMs, run]]) => [
      name,
      new BackgroundJob(name, everyMs, log, async () => (await run()) === true),
    ]),
  );
  sinks.on('committed', (writes) => {
    const now = new Date(clock()).toISOString();
    const isDue = ({ dueAt }: { dueAt: string | null }) => dueAt !== null && dueAt <= now;
    if (writes.rows('inboxRows').length) void running.get('inbox')?.wake();
    if (writes.rows('timers').some(isDue)) void running.get('timers')?.wake();
    if (writes.rows('familyEvents').length) void running.get('family')?.wake();
    if (writes.rows('outboxRows').some(isDue)) void running.get('outbox')?.wake();
  });
  const all = [...running.values()];
  for (const job of all) job.start();

  return {
    /** Resolves once nothing that is due is left to do. */
    async settle(): Promise<void> {
      // The outbox goes on sending between its runs, which may leave work for any job. So it goes first as well as last.
      const inOrder = [running.get('outbox') ?? [], all].flat();
      for (let isBusy = true; isBusy;) {
        isBusy = false;
        for (const job of inOrder) isBusy = (await job.wake()) || isBusy;
      }
    },
    async stop(): Promise<void> {
      await Promise.all(all.map((job) => job.stop()));
      // Events whose callers have hung up would otherwise meet a closed database.
      await poll(GRACE_MS, async () => sinks.waiting === 0 || undefined);
      // What is left unsealed could be rewritten unseen for as long as the server is down.
      await sealer.catchUp(parts).catch((error: unknown) => log.warn({ err: error }, 'the last entries are unsealed'));
    },
  };
}
