import { waitBriefly } from '../../runtime/background-job.ts';
import type { Writes } from '../../store/commit.ts';
import { pruneIncidents } from '../../store/incidents.ts';
import { parseLane, outboxActivity, prepareQueue, sendQueue } from '../../store/outbox/lanes.ts';
import { pruneOutbox } from '../../store/outbox/pruning.ts';
import type { MailParts } from '../parts.ts';
import { enterBounces } from './bounces.ts';
import { Converter } from './converter.ts';
import { gatherDigests } from './digests.ts';
import { Lanes, type Job } from './lanes.ts';
import { Sender, type OutboxSetup } from './sender.ts';

const DAY_MS = 24 * 3600_000;
const CLOSED_INCIDENT_DAYS = 90;

/** Once a day, removes what is over and is no evidence: finished mail of no item, mail events and closed incidents. */
export class Pruning {
  readonly #parts: MailParts;
  /** How long finished mail and its events are kept. */
  readonly #days: number;
  #walk: AsyncGenerator<void> | undefined;
  #nextWalkAt = 0;

  constructor(parts: MailParts, days: number) {
    this.#parts = parts;
    this.#days = days;
  }

  /** Takes one short step, and says whether there are more. */
  async work(): Promise<boolean> {
    const now = this.#parts.clock();
    if (!this.#walk) {
      if (now < this.#nextWalkAt) return false;
      this.#nextWalkAt = now + DAY_MS;
      this.#walk = this.#prune(now);
    }
    if ((await this.#walk.next()).done) this.#walk = undefined;
    return this.#walk !== undefined;
  }

  async *#prune(now: number): AsyncGenerator<void> {
    const { db } = this.#parts;
    yield* pruneOutbox(db, new Date(now - this.#days * DAY_MS));
    yield* pruneIncidents(db, new Date(now), new Date(now - CLOSED_INCIDENT_DAYS * DAY_MS));
  }
}

/** After this long, a send makes room for the next. In bulk it is longer than a transport lets mail wait. */
const PATIENCE_MS = { bulk: 1500, other: 400 };

/** Sends what is due. The attempt is on record before it starts, so delivery is at least once. */
export class Outbox {
  readonly #parts: MailParts;
  readonly #lanes: Lanes;
  readonly #sender: Sender;
  readonly #converter: Converter;

  constructor(parts: MailParts, setup: OutboxSetup) {
    this.#parts = parts;
    this.#lanes = new Lanes(parts, (lane) => this.#jobOf(lane));
    this.#sender = new Sender(parts, setup, this.#lanes);
    this.#converter = new Converter(parts);
    parts.sinks.on('committed', (writes) => this.#wakeFor(writes));
  }

  /** Sets going what has fallen due, and says whether anything was, or still is, under way. It does not wait long. */
  async work(): Promise<boolean> {
    const { db, clock } = this.#parts;
    const lanes = this.#lanes;
    const before = lanes.progress;
    const { lanes: waiting, anyBounces } = await outboxActivity(db, new Date(clock()));
    lanes.forgetEmpty((name) => name in waiting);
    for (const name of Object.keys(waiting)) this.#sender.noteWaiting(name);
    await Promise.all(Object.entries(waiting).map(async ([name, isDue]) => isDue && lanes.wake(name)));
    const hasBounced = anyBounces && (await enterBounces(this.#parts));
    await waitBriefly(lanes.finished());
    lanes.check();
    return hasBounced || !lanes.isIdle || lanes.progress !== before;
  }

  /** Finishes the sends in progress, and starts no more. */
  close(): Promise<void> {
    this.#sender.stopWaiting();
    return this.#lanes.close();
  }

  /** Mail that this node has queued or moved does not wait for the next survey. */
  #wakeFor(writes: Writes): void {
    const moved = [...writes.rows('letters'), ...writes.rows('deliveries')];
    if (moved.length === 0) return;
    const now = new Date(this.#parts.clock()).toISOString();
    const due = new Set(moved.flatMap(({ lane, dueAt }) => (lane && dueAt && dueAt <= now ? lane : [])));
    for (const lane of due) void this.#lanes.wake(lane);
  }

  #jobOf(lane: string): Job<unknown> {
    const job = <Row>(one: Job<Row>): Job<unknown> => one;
    if (lane === 'digest')
      return job({ queue: prepareQueue(lane), most: 1, run: (due) => gatherDigests(this.#parts, due) });
    if (lane === 'convert') {
      const queue = prepareQueue(lane);
      return job({ queue, most: 2, run: (due) => Promise.all(due.map((one) => this.#converter.convert(one))) });
    }
    const patienceMs = parseLane(lane).home === 'bulk' ? PATIENCE_MS.bulk : PATIENCE_MS.other;
    return job({ queue: sendQueue(lane), patienceMs, run: (due, places) => this.#sender.send(due, places) });
  }
}
