import { withClaimed, type Claimed, type Queue } from '../../store/claims.ts';
import { parseLane } from '../../store/outbox/lanes.ts';
import type { MailParts } from '../parts.ts';

/** How many sends a lane may have begun lately. More than `usual` only while they are quick. */
const WINDOW = { usual: 10, widest: 32, refilledAt: 20 };
/** A busy server makes every send slower, and must not narrow the lane of requests for that. */
const QUICK_MS = { urgent: 400, other: 100 };
/** Those that take long included, and those whose fate is not yet stored. */
const MAX_AT_ONCE = 64;
/** After a fault, the pause doubles from the first to the second. */
const PAUSE_MS = { first: 1000, longest: 8000 };
/** A transport that names a longer wait may be changed or removed meanwhile, and no lane is told. */
const ASK_AGAIN_MS = 10_000;

/** What one message takes up. Each of these may be called twice. */
export interface Place {
  /** It has been handed over, or is taking long: the next may begin. */
  vacate(): void;
  end(): void;
}

/**
 * How much one lane may claim. All that is claimed counts as tried, and is in doubt after a kill, so the window is no
 * wider than the transport has shown that it can use. It narrows when the transport is busy, as in a mail server.
 */
export class Pace {
  readonly #quickMs: number;
  #window: number;
  #recent = 0;
  #unfinished = 0;
  #pause = { until: 0, ms: 0 };
  #busyUntil = 0;

  /** A lane of parked mail begins with a single probe. */
  constructor(lane: string) {
    const { home, transport } = parseLane(lane);
    this.#window = transport === undefined ? WINDOW.usual : 1;
    this.#quickMs = home === 'urgent' ? QUICK_MS.urgent : QUICK_MS.other;
  }

  room(now: number, most = MAX_AT_ONCE): number {
    if (now < Math.max(this.#pause.until, this.#busyUntil)) return 0;
    // While the transport has enough to go on with, places gather, since a claim costs much the same for one as for many.
    if (this.#recent > WINDOW.refilledAt) return 0;
    return Math.max(0, Math.min(this.#window - this.#recent, most - this.#unfinished));
  }

  begin(onRoom: () => void): Place {
    let [isRecent, isUnfinished] = [true, true];
    const leave = (hasEnded: boolean) => {
      if (isRecent) this.#recent--;
      if (isUnfinished && hasEnded) this.#unfinished--;
      [isRecent, isUnfinished] = [false, isUnfinished && !hasEnded];
      onRoom();
    };
    this.#recent++;
    this.#unfinished++;
    return { vacate: () => leave(false), end: () => leave(true) };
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

  /** Its transport has finished a send, and may have room before the time that it named. */
  relieved(): void {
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

/** What is done with the messages of a lane. */
export interface Job<Row> {
  queue: Queue<Row>;
  /** It has no more than this at once, whatever the pace allows. */
  most?: number;
  /** After this long, a message no longer keeps the next from starting. */
  patienceMs?: number;
  /** `places`: one for each row. Those that it does not give up earlier end when it does. */
  run(rows: Claimed<Row>[], places: Place[]): Promise<unknown>;
}

interface Lane {
  pace: Pace;
  transport: string | undefined;
  mayHaveMore: boolean;
  claiming: Promise<void> | undefined;
}

/** Keeps every lane supplied with as much as it has room for. There are no rounds: each place is filled as it frees. */
export class Lanes {
  readonly #parts: MailParts;
  readonly #jobOf: (lane: string) => Job<unknown>;
  readonly #lanes = new Map<string, Lane>();
  readonly #underWay = new Set<Promise<unknown>>();
  #fault: unknown;
  #isClosed = false;
  /** It changes whenever anything is claimed or finished. */
  progress = 0;

  constructor(parts: MailParts, jobOf: (lane: string) => Job<unknown>) {
    this.#parts = parts;
    this.#jobOf = jobOf;
  }

  get isIdle(): boolean {
    return this.#underWay.size === 0;
  }

  paceOf(name: string): Pace {
    return this.#lane(name).pace;
  }

  /** Something in it may be due. Resolves once that has been looked into. */
  async wake(name: string): Promise<void> {
    const lane = this.#lane(name);
    lane.mayHaveMore = true;
    this.#fill(name, lane);
    await lane.claiming;
  }

  /** The transport has room again. */
  relieve(transport: string): void {
    for (const [name, lane] of this.#lanes) {
      if (lane.transport !== transport) continue;
      lane.pace.relieved();
      this.#fill(name, lane);
    }
  }

  forgetEmpty(isInUse: (name: string) => boolean): void {
    if (!this.isIdle) return;
    for (const name of this.#lanes.keys()) if (!isInUse(name)) this.#lanes.delete(name);
  }

  /** Throws what has gone wrong in the background since the last call. */
  check(): void {
    const fault = this.#fault;
    this.#fault = undefined;
    if (fault) throw fault;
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
    let lane = this.#lanes.get(name);
    if (lane) return lane;
    const { transport } = parseLane(name);
    lane = { pace: new Pace(name), transport, mayHaveMore: false, claiming: undefined };
    this.#lanes.set(name, lane);
    return lane;
  }

  /** One claim at a time, so that the places which free up meanwhile are filled together. */
  #fill(name: string, lane: Lane): void {
    if (this.#isClosed || lane.claiming || !lane.mayHaveMore) return;
    const job = this.#jobOf(name);
    const room = lane.pace.room(this.#parts.clock(), job.most);
    if (room <= 0) return;
    lane.mayHaveMore = false;
    let claimed: (() => void) | undefined;
    lane.claiming = new Promise((resolve) => (claimed = resolve));
    const goOn = () => {
      if (!claimed) return;
      claimed();
      claimed = lane.claiming = undefined;
      this.#fill(name, lane);
    };
    const batch = withClaimed(this.#parts, job.queue, room, (rows) => {
      lane.mayHaveMore ||= rows.length === room;
      const running = this.#run(name, lane, job, rows);
      goOn();
      return running;
    })
      .catch((error: unknown) => (this.#fault = error))
      .finally(() => {
        this.#underWay.delete(batch);
        goOn();
      });
    this.#underWay.add(batch);
  }

  async #run(name: string, lane: Lane, job: Job<unknown>, rows: Claimed<unknown>[]): Promise<void> {
    // Later, so that the places which free up in one turn of the event loop are filled together.
    const places = rows.map(() => lane.pace.begin(() => void setImmediate(() => this.#fill(name, lane))));
    const makeRoom = () => places.forEach((place) => place.vacate());
    const impatience = job.patienceMs === undefined ? undefined : setTimeout(makeRoom, job.patienceMs);
    this.progress++;
    try {
      await job.run(rows, places);
    } finally {
      clearTimeout(impatience);
      for (const place of places) place.end();
      this.progress++;
    }
  }
}
