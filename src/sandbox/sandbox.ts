import { SCRIPT_LIMITS, type Limits } from '../model/limits.ts';
import { BRIEF_IDLE_MS, KillableWorker, WorkerKilled } from '../runtime/killable-worker.ts';
import { modulePath } from '../runtime/package.ts';
import type {
  SandboxAnswer,
  SandboxCall,
  Group,
  TierSettings,
  TableReport,
  JobResult,
  Lookup,
  DataLookup,
} from './protocol.ts';

/**
 * Every event starts in the quick tier, with a fraction of its time. One that needs more is decided again in the slow
 * tier, which is safe because restricted scripts are pure. So a slow script holds up only other slow scripts.
 */
const TIERS = {
  quick: { runningMs: 50, killMs: 250, lookUps: 100, defersToSlow: true },
  slow: {
    runningMs: SCRIPT_LIMITS.runningMs,
    killMs: SCRIPT_LIMITS.runningMs * 3,
    lookUps: SCRIPT_LIMITS.lookUps,
    defersToSlow: false,
  },
};
export type SandboxTier = keyof typeof TIERS;

/** Answers the worker's look-ups. `version` changes whenever the answers may have changed. */
export interface LookupSource {
  readonly version: number;
  lookUp(lookup: Lookup | DataLookup): Promise<unknown>;
}

const jobAt = ({ jobs }: Group, step: number): number => jobs.findIndex((job) => (step -= job.events.length) < 0);

/** Runs the engine, and with it every script, in threads that can be killed. */
export class Sandbox {
  readonly #workers: Record<SandboxTier, KillableWorker<SandboxCall, SandboxAnswer>>;
  readonly #limits: Limits;
  #aside: Sandbox | undefined;

  /** Unless `warm`, no thread starts before it is needed. */
  constructor(limits: Limits, { warm = true } = {}) {
    this.#limits = limits;
    const file = modulePath(import.meta, './worker');
    const worker = (tier: SandboxTier, maxYoungGenerationSizeMb: number, idleMs?: number) => {
      const settings: TierSettings = { ...TIERS[tier], limits };
      // The stack is large because QuickJS must reach its own stack limit before it overflows ours.
      const resources = { stackSizeMb: 32, maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb };
      return new KillableWorker<SandboxCall, SandboxAnswer>(file, settings, resources, idleMs);
    };
    this.#workers = { quick: worker('quick', 48), slow: worker('slow', 12, BRIEF_IDLE_MS) };
    if (warm) this.#workers.quick.start();
  }

  /** A second sandbox with its own threads, for work that no real event should wait for. */
  get aside(): Sandbox {
    return (this.#aside ??= new Sandbox(this.#limits, { warm: false }));
  }

  /** Gives a result for each job. If the worker has to be killed, the other jobs lose only time. */
  async decide(tier: SandboxTier, group: Group, lookups: LookupSource): Promise<JobResult[]> {
    const killedSteps: number[] = [];
    for (;;) {
      try {
        const call = { group, killedSteps, directoryVersion: lookups.version };
        return (await this.#workers[tier].call(call, (lookup: Lookup | DataLookup) =>
          lookups.lookUp(lookup),
        )) as JobResult[];
      } catch (error) {
        if (!(error instanceof WorkerKilled) || killedSteps.includes(error.step)) throw error;
        this.#workers[tier].start();
        const killed = jobAt(group, error.step);
        if (TIERS[tier].defersToSlow) return group.jobs.map((_, index) => (index === killed ? 'slow' : 'later'));
        killedSteps.push(error.step);
      }
    }
  }

  async checkTable(source: unknown): Promise<TableReport> {
    try {
      return (await this.#workers.slow.call({ check: source })) as TableReport;
    } catch (error) {
      if (!(error instanceof WorkerKilled)) throw error;
      return { errors: [{ path: '', message: 'the table takes too long to check; make it smaller' }], warnings: [] };
    }
  }

  async close(): Promise<void> {
    await Promise.all([...Object.values(this.#workers), this.#aside].map(async (one) => one?.close()));
  }
}
