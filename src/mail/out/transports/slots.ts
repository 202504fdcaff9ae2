type Lane = 'urgent' | 'bulk';

/** Real time, since it is the caller's own slots that are being held up. */
const PATIENCE_MS = 1000;

/** Lets only so many messages go at once. Urgent ones go first, and one slot is kept for them unless it is the only one. */
export class Slots {
  readonly #all: number;
  readonly #waiting = { urgent: new Set<() => void>(), bulk: new Set<() => void>() };
  readonly #taken = { urgent: 0, bulk: 0 };
  /** In these, a message has run out of patience since a slot was last given out, so others need not wait to. */
  readonly #slow = new Set<Lane>();

  constructor(all: number) {
    this.#all = all;
  }

  /** It says whether there is a slot, which must then be given back. */
  async take(lane: Lane, isPatient: boolean): Promise<boolean> {
    if (this.#tryTake(lane)) return true;
    if (this.#slow.has(lane) && !isPatient) return false;
    return new Promise((settle) => {
      const giveUp = () => {
        this.#waiting[lane].delete(go);
        this.#slow.add(lane);
        settle(false);
      };
      const timer = isPatient ? undefined : setTimeout(giveUp, PATIENCE_MS);
      const go = () => {
        clearTimeout(timer);
        settle(true);
      };
      this.#waiting[lane].add(go);
    });
  }

  giveBack(from: Lane): void {
    this.#taken[from]--;
    for (const lane of ['urgent', 'bulk'] as const) {
      for (const go of this.#waiting[lane]) {
        if (!this.#tryTake(lane)) break;
        this.#waiting[lane].delete(go);
        go();
      }
    }
  }

  #tryTake(lane: Lane): boolean {
    const { urgent, bulk } = this.#taken;
    if (urgent + bulk >= this.#all || (lane === 'bulk' && bulk >= Math.max(1, this.#all - 1))) return false;
    this.#taken[lane]++;
    this.#slow.delete(lane);
    return true;
  }
}
