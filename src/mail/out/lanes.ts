import { withClaimed, type Claimed, type Queue } from '../../store/claims.ts';
import { partsOfLane } from '../../store/outbox/lanes.ts';
import type { MailParts } from '../parts.ts';
import { Pace, type Place } from './pace.ts';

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
    const { transport } = partsOfLane(name);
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
