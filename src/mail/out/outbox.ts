import { waitBriefly } from '../../runtime/background-job.ts';
import type { Clock } from '../../runtime/clock.ts';
import type { Writes } from '../../store/commit.ts';
import { pruneIncidents } from '../../store/incidents.ts';
import { outboxActivity, parseLane, prepareQueue, sendQueue } from '../../store/outbox/lanes.ts';
import { pruneOutbox } from '../../store/outbox/pruning.ts';
import type { Db } from '../../store/sql.ts';
import { applyBounces } from './bounces.ts';
import { Converter, type ConverterDeps } from './converter.ts';
import { gatherDigests } from './digests.ts';
import { Lanes, type LaneJob } from './lanes.ts';
import { OutboxSender, type OutboxSetup, type SenderDeps } from './sender.ts';

const DAY_MS = 24 * 3600_000;
const CLOSED_INCIDENT_DAYS = 90;

/** Once a day, removes what is finished and is no evidence: mail of no item, mail events and closed incidents. */
export class Pruning {
  readonly #deps: { db: Db; clock: Clock };

  /** How long finished mail and its events are kept. */
  readonly #days: number;
  #steps: AsyncGenerator<void> | undefined;
  #nextRunAt = 0;

  constructor(deps: { db: Db; clock: Clock }, days: number) {
    this.#deps = deps;
    this.#days = days;
  }

  /** Takes one short step, and says whether there are more. */
  async work(): Promise<boolean> {
    const now = this.#deps.clock();
    if (!this.#steps) {
      if (now < this.#nextRunAt) return false;
      this.#nextRunAt = now + DAY_MS;
      this.#steps = this.#prune(now);
    }
    if ((await this.#steps.next()).done) this.#steps = undefined;
    return this.#steps !== undefined;
  }

  async *#prune(now: number): AsyncGenerator<void> {
    const { db } = this.#deps;
    yield* pruneOutbox(db, new Date(now - this.#days * DAY_MS));
    yield* pruneIncidents(db, new Date(now), new Date(now - CLOSED_INCIDENT_DAYS * DAY_MS));
  }
}

type OutboxDeps = SenderDeps & ConverterDeps;

/** After this long, a send no longer holds up the next. For bulk mail it exceeds the wait for a connection. */
const SLOW_SEND_MS = { bulk: 1500, other: 400 };

/** Sends what is due. The attempt is on record before it starts, so delivery is at least once. */
export class Outbox {
  readonly #deps: OutboxDeps;
  readonly #lanes: Lanes;
  readonly #sender: OutboxSender;
  readonly #converter: Converter;

  constructor(deps: OutboxDeps, setup: OutboxSetup) {
    this.#deps = deps;
    this.#lanes = new Lanes(deps, (lane) => this.#jobOf(lane));
    this.#sender = new OutboxSender(deps, setup, this.#lanes);
    this.#converter = new Converter(deps);
    deps.sinks.on('committed', (writes) => this.#wakeFor(writes));
  }

  /** Starts sending what is due, and says whether anything was or is under way. It does not wait for slow sends. */
  async work(): Promise<boolean> {
    const { db, clock } = this.#deps;
    const lanes = this.#lanes;
    const before = lanes.progress;
    const { lanes: waiting, anyBounces } = await outboxActivity(db, new Date(clock()));
    lanes.forgetEmpty((name) => name in waiting);
    for (const name of Object.keys(waiting)) this.#sender.noteWaiting(name);
    await Promise.all(Object.entries(waiting).map(async ([name, isDue]) => isDue && lanes.wake(name)));
    const hasBounced = anyBounces && (await applyBounces(this.#deps));
    await waitBriefly(lanes.finished());
    lanes.throwIfFailed();
    return hasBounced || !lanes.isIdle || lanes.progress !== before;
  }

  /** Finishes the sends in progress, and starts no more. */
  close(): Promise<void> {
    this.#sender.stopWaiting();
    return this.#lanes.close();
  }

  /** Mail that this node has just queued or moved is sent at once, without waiting for the next round. */
  #wakeFor(writes: Writes): void {
    const moved = [...writes.rows('outboxRows'), ...writes.rows('deliveries')];
    if (moved.length === 0) return;
    const now = new Date(this.#deps.clock()).toISOString();
    const due = new Set(moved.flatMap(({ lane, dueAt }) => (lane && dueAt && dueAt <= now ? lane : [])));
    for (const lane of due) void this.#lanes.wake(lane);
  }

  #jobOf(lane: string): LaneJob<unknown> {
    const job = <Row>(one: LaneJob<Row>): LaneJob<unknown> => one;
    if (lane === 'digest')
      return job({ queue: prepareQueue(lane), maxAtOnce: 1, run: (due) => gatherDigests(this.#deps, due) });
    if (lane === 'convert') {
      const queue = prepareQueue(lane);
      return job({ queue, maxAtOnce: 2, run: (due) => Promise.all(due.map((one) => this.#converter.convert(one))) });
    }
    const slowMs = parseLane(lane).home === 'bulk' ? SLOW_SEND_MS.bulk : SLOW_SEND_MS.other;
    return job({ queue: sendQueue(lane), slowMs, run: (due, slots) => this.#sender.send(due, slots) });
  }
}
