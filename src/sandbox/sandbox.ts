import { createRequire } from 'node:module';
import { SCRIPT_LIMITS, type Limits } from '../model/limits.ts';
import { KillableWorker, Overrun } from '../runtime/killable-worker.ts';
import type {
  Answer,
  Call,
  DecideAnswer,
  Facts,
  Group,
  LaneSettings,
  TableReport,
  Verdict,
  Wants,
} from './protocol.ts';

/**
 * Every event starts in the quick lane, with a fraction of its time. One that needs more is decided again in the
 * slow lane, which is safe because restricted scripts are pure. So a slow script holds up only other slow scripts.
 */
const LANES = {
  quick: { runningMs: 50, killMs: 250, passesOn: true },
  slow: { runningMs: SCRIPT_LIMITS.runningMs, killMs: SCRIPT_LIMITS.runningMs * 3, passesOn: false },
};
export type Lane = keyof typeof LANES;

/** Each link in a chain of `user(…).manager` may take a round. */
const MOST_ROUNDS = 40;

/** What the sandbox may reach. */
export interface Supplier {
  readonly version: number;
  supply(wants: Wants): Promise<Facts>;
}

const jobAt = ({ jobs }: Group, step: number): number => jobs.findIndex((job) => (step -= job.tasks.length) < 0);

/** Runs the engine, and with it every script, in threads that can be killed. */
export class Sandbox {
  readonly #workers: Record<Lane, KillableWorker<Call, Answer>>;

  constructor(limits: Limits) {
    const file = createRequire(import.meta.url).resolve('#workers/sandbox');
    const worker = (lane: Lane) =>
      new KillableWorker<Call, Answer>(file, { ...LANES[lane], limits } satisfies LaneSettings, {
        // QuickJS must reach its own stack limit before it overflows ours.
        stackSizeMb: 32,
        maxOldGenerationSizeMb: 2048,
      });
    this.#workers = { quick: worker('quick'), slow: worker('slow') };
    this.#workers.quick.start();
  }

  /** Gives a verdict for each job. */
  async decide(lane: Lane, group: Group, supplier: Supplier): Promise<Verdict[]> {
    const overran: number[] = [];
    let facts: Facts | undefined;
    for (let round = 1; ; round++) {
      const call = { group, facts, overran, directoryVersion: supplier.version, lastRound: false };
      try {
        call.lastRound = round - overran.length * 2 > MOST_ROUNDS;
        const answer = (await this.#workers[lane].call(call)) as DecideAnswer;
        if ('verdicts' in answer) return answer.verdicts;
        facts = joinFacts(facts, await supplier.supply(answer.wants));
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
    await Promise.all(Object.values(this.#workers).map((worker) => worker.close()));
  }
}

/** Every round brings all facts so far, since a call for another group, or a kill, may come between two rounds. */
function joinFacts(known: Facts | undefined, more: Facts): Facts {
  if (!known) return more;
  return {
    users: [...known.users, ...more.users],
    roles: [...known.roles, ...more.roles],
    tables: [...known.tables, ...more.tables],
  };
}
