import type { Clock } from '../../runtime/clock.ts';
import { withClaimed, type Claimed, type Queue } from '../../store/claims.ts';
import { parseLane } from '../../store/outbox/lanes.ts';
import type { Db } from '../../store/sql.ts';

/** How many sends a lane may have in progress, not counting slow ones. It exceeds `usual` only while they are quick. */
const WINDOW = { usual: 10, widest: 32, refilledAt: 20 };
/** A send that is quicker than this widens the window. Requests get longer, since a busy server slows every send. */
const QUICK_MS = { urgent: 400, other: 100 };
/** This limit also counts slow sends, and those whose result is not stored yet. */
const MAX_AT_ONCE = 64;
/** After each fault the pause doubles, up to the longest. */
const PAUSE_MS = { first: 1000, longest: 8000 };
/** A busy transport is asked again after this long at most, since it may be changed or removed meanwhile. */
const ASK_AGAIN_MS = 10_000;

/** One message's share of its lane's capacity. Both methods may be called more than once. */
export interface Slot {
  /** The message has been handed over, or is taking long, so the next may begin. */
  vacate(): void;
  end(): void;
}

/**
 * Limits how much one lane may claim. Every claimed message counts as tried, and is in doubt after a crash, so the
 * window is no wider than the transport has shown that it can use. It narrows when the transport is busy.
 */
export class Throttle {
  readonly #quickMs: number;
  #window: number;
  readonly #recent = new Set<Slot>();
  readonly #unfinished = new Set<Slot>();
  #pause = { until: 0, ms: 0 };
  #busyUntil = 0;

  /** A lane whose mail waits for a transport begins with a single message, as a probe. */
  constructor(lane: string) {
    const { home, transport } = parseLane(lane);
    this.#window = transport === undefined ? WINDOW.usual : 1;
    this.#quickMs = home === 'urgent' ? QUICK_MS.urgent : QUICK_MS.other;
  }

  room(now: number, maxAtOnce = MAX_AT_ONCE): number {
    if (now < Math.max(this.#pause.until, this.#busyUntil)) return 0;
    // A claim costs much the same for one message as for many, so nothing is claimed while the transport has enough.
    if (this.#recent.size > WINDOW.refilledAt) return 0;
    return Math.max(0, Math.min(this.#window - this.#recent.size, maxAtOnce - this.#unfinished.size));
  }

  begin(onRoom: () => void): Slot {
    const slot: Slot = {
      vacate: () => {
        this.#recent.delete(slot);
        onRoom();
      },
      end: () => {
        this.#unfinished.delete(slot);
        slot.vacate();
      },
    };
    this.#recent.add(slot);
    this.#unfinished.add(slot);
    return slot;
  }

  taken(tookMs: number): void {
    this.#pause = { until: 0, ms: 0 };
    const aim = tookMs < this.#quickMs ? WINDOW.widest : WINDOW.usual;
    this.#window += Math.sign(aim - this.#window);
  }

  busy(now: number, waitMs: number): void {
    this.#window = Math.ceil(this.#window / 2);
    this.#busyUntil = now + Math.min(waitMs, ASK_AGAIN_MS);
  }

  /** The transport has finished a send, so it may have capacity before the time that it named. */
  onCapacity(): void {
    this.#busyUntil = 0;
  }

  /** Gives the time of the next probe. Faults that come together count as one. */
  fault(now: number): number {
    this.#window = 1;
    if (now >= this.#pause.until) {
      const ms = Math.min(this.#pause.ms * 2 || PAUSE_MS.first, PAUSE_MS.longest);
      this.#pause = { until: now + ms, ms };
    }
    return this.#pause.until;
  }
}

type LanesDeps = { db: Db; clock: Clock };

/** What is done with the messages of a lane. */
export interface LaneJob<Row> {
  queue: Queue<Row>;
  /** A limit on the messages in progress, whatever the throttle allows. */
  maxAtOnce?: number;
  /** After this long, a message no longer keeps the next from starting. */
  slowMs?: number;
  /** Each row has a slot. Those that it does not end itself are ended when it returns. */
  run(rows: Claimed<Row>[], slots: Slot[]): Promise<unknown>;
}

interface Lane {
  throttle: Throttle;
  transport: string | undefined;
  mayHaveMore: boolean;
  claiming?: Promise<void>;
}

/** Claims as much for each lane of the outbox as it has room for, and fills each slot as soon as it is free. */
export class Lanes {
  readonly #deps: LanesDeps;
  readonly #jobOf: (lane: string) => LaneJob<unknown>;
  readonly #lanes = new Map<string, Lane>();
  readonly #underWay = new Set<Promise<unknown>>();
  #error: unknown;
  #isClosed = false;
  /** It changes whenever anything is claimed or finished. */
  progress = 0;

  constructor(deps: LanesDeps, jobOf: (lane: string) => LaneJob<unknown>) {
    this.#deps = deps;
    this.#jobOf = jobOf;
  }

  get isIdle(): boolean {
    return this.#underWay.size === 0;
  }

  throttleOf(name: string): Throttle {
    return this.#lane(name).throttle;
  }

  /** Claims what is due in a lane, and resolves once the claim has been made. */
  async wake(name: string): Promise<void> {
    const lane = this.#lane(name);
    lane.mayHaveMore = true;
    this.#fill(name, lane);
    await lane.claiming;
  }

  /** Lets the lanes that wait for this transport claim again. */
  onCapacity(transport: string): void {
    for (const [name, lane] of this.#lanes) {
      if (lane.transport !== transport) continue;
      lane.throttle.onCapacity();
      this.#fill(name, lane);
    }
  }

  forgetEmpty(isInUse: (name: string) => boolean): void {
    if (!this.isIdle) return;
    for (const name of this.#lanes.keys()) if (!isInUse(name)) this.#lanes.delete(name);
  }

  /** Throws what has gone wrong in the background since the last call. */
  throwIfFailed(): void {
    const error = this.#error;
    this.#error = undefined;
    if (error) throw error;
  }

  /** Resolves once what is under way now has ended. */
  async finished(): Promise<void> {
    await Promise.all(this.#underWay);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.finished();
  }

  #lane(name: string): Lane {
    return this.#lanes.getOrInsertComputed(name, () => {
      return { throttle: new Throttle(name), transport: parseLane(name).transport, mayHaveMore: false };
    });
  }

  /** A lane makes one claim at a time, so that the slots which free up meanwhile are filled together. */
  #fill(name: string, lane: Lane): void {
    if (this.#isClosed || lane.claiming || !lane.mayHaveMore) return;
    const job = this.#jobOf(name);
    const room = lane.throttle.room(this.#deps.clock(), job.maxAtOnce);
    if (room <= 0) return;
    lane.mayHaveMore = false;
    const { promise: claiming, resolve } = Promise.withResolvers<void>();
    lane.claiming = claiming;
    const claimMore = () => {
      if (lane.claiming !== claiming) return;
      resolve();
      lane.claiming = undefined;
      this.#fill(name, lane);
    };
    const batch = withClaimed(this.#deps, job.queue, room, (rows) => {
      lane.mayHaveMore ||= rows.length === room;
      const running = this.#run(name, lane, job, rows);
      claimMore();
      return running;
    })
      .catch((error: unknown) => (this.#error = error))
      .finally(() => {
        this.#underWay.delete(batch);
        claimMore();
      });
    this.#underWay.add(batch);
  }

  async #run(name: string, lane: Lane, job: LaneJob<unknown>, rows: Claimed<unknown>[]): Promise<void> {
    // The refill is deferred, so that the slots which free up in one turn of the event loop are filled together.
    const slots = rows.map(() => lane.throttle.begin(() => void setImmediate(() => this.#fill(name, lane))));
    const makeRoom = () => slots.forEach((slot) => slot.vacate());
    const timer = job.slowMs === undefined ? undefined : setTimeout(makeRoom, job.slowMs);
    this.progress++;
    try {
      await job.run(rows, slots);
    } finally {
      clearTimeout(timer);
      for (const slot of slots) slot.end();
      this.progress++;
    }
  }
}
