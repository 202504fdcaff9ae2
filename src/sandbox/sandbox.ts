import { SCRIPT_LIMITS, type Limits } from '../model/limits.ts';
import { BRIEF_IDLE_MS, KillableWorker, Overrun } from '../runtime/killable-worker.ts';
import { modulePath } from '../runtime/package.ts';
import type { Answer, Call, Group, LaneSettings, TableReport, Verdict, Want } from './protocol.ts';

/**
 * Every event starts in the quick lane, with a fraction of its time. One that needs more is decided again in the
 * slow lane, which is safe because restricted scripts are pure. So a slow script holds up only other slow scripts.
 */
const LANES = {
  quick: { runningMs: 50, killMs: 250, lookUps: 100, passesOn: true },
  slow: {
    runningMs: SCRIPT_LIMITS.runningMs,
    killMs: SCRIPT_LIMITS.runningMs * 3,
    lookUps: SCRIPT_LIMITS.lookUps,
    passesOn: false,
  },
};
export type Lane = keyof typeof LANES;

/** What the sandbox may reach. */
export interface Supplier {
  readonly version: number;
  supply(want: Want): Promise<unknown>;
}

const jobAt = ({ jobs }: Group, step: number): number => jobs.findIndex((job) => (step -= job.tasks.length) < 0);

/** Runs the engine, and with it every script, in threads that can be killed. */
export class Sandbox {
  readonly #workers: Record<Lane, KillableWorker<Call, Answer>>;
  readonly #limits: Limits;
  #aside: Sandbox | undefined;

  /** Unless `warm`, no thread starts before it is needed. */
  constructor(limits: Limits, { warm = true } = {}) {
    this.#limits = limits;
    const file = modulePath(import.meta, './worker');
    const worker = (lane: Lane) =>
      new KillableWorker<Call, Answer>(
        file,
        { ...LANES[lane], limits } satisfies LaneSettings,
        {
          // QuickJS must reach its own stack limit before it overflows ours.
          stackSizeMb: 32,
          maxOldGenerationSizeMb: 2048,
          maxYoungGenerationSizeMb: lane === 'slow' ? 12 : 48,
        },
        lane === 'slow' ? BRIEF_IDLE_MS : undefined,
      );
    this.#workers = { quick: worker('quick'), slow: worker('slow') };
    if (warm) this.#workers.quick.start();
  }

  /** One with threads of its own, for work that no real event should wait for. */
  get aside(): Sandbox {
    return (this.#aside ??= new Sandbox(this.#limits, { warm: false }));
  }

  /** Gives a verdict for each job. */
  async decide(lane: Lane, group: Group, supplier: Supplier): Promise<Verdict[]> {
    const overran: number[] = [];
    for (;;) {
      try {
        const call = { group, overran, directoryVersion: supplier.version };
        return (await this.#workers[lane].call(call, (want: Want) => supplier.supply(want))) as Verdict[];
      } catch (error) {
        if (!(error instanceof Overrun) || overran.includes(error.step)) throw error;
        this.#workers[lane].start();
        const culprit = jobAt(group, error.step);
        if (LANES[lane].passesOn) return group.jobs.map((_, index) => (index === culprit ? 'slow' : 'later'));
        overran.push(error.step);
      }
    }
  }

  async checkTable(source: unknown): Promise<TableReport> {
    try {
      return (await this.#workers.slow.call({ check: source })) as TableReport;
    } catch (error) {
      if (!(error instanceof Overrun)) throw error;
      return { errors: [{ path: '', message: 'the table takes too long to check; make it smaller' }], warnings: [] };
    }
  }

  async close(): Promise<void> {
    await Promise.all([...Object.values(this.#workers), this.#aside].map(async (one) => one?.close()));
  }
}
