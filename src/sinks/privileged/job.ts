import { mailIn } from '../../model/event.ts';
import { PRIVILEGED_LIMITS } from '../../model/limits.ts';
import type { Problem } from '../../model/problem.ts';
import { hasActed, type ScriptWork } from '../../sandbox/privileged/protocol.ts';
import type { SandboxJob } from '../../sandbox/protocol.ts';
import { LEASE_MS } from '../../store/claims.ts';
import { isUnavailable } from '../../store/database/errors.ts';
import { openRunningIncident, renewRunningIncidents } from '../../store/incidents.ts';
import type { Writes } from '../../store/commit.ts';
import type { CommitParts } from '../commit-group.ts';
import type { Submitted } from '../submission.ts';
import { PrivilegedRun, type RunScript } from './run.ts';

const DIVERGED: Problem = { code: 'conflict', detail: 'The item changed while a privileged action was running.' };
const TOO_MANY: Problem = {
  code: 'script_limit',
  detail: `One commit can hold at most ${PRIVILEGED_LIMITS.eventsInJob} events that run privileged scripts.`,
};

/**
 * Runs the privileged scripts of one job, and sees that every action that started is committed, compensated or
 * reported. A mark, stored before the first action, becomes an incident unless the commit removes it.
 */
export class PrivilegedJob {
  readonly #parts: CommitParts;
  readonly #job: SandboxJob;
  readonly #submitted: Map<string, Submitted>;
  readonly #key: string | undefined;
  readonly #runs = new Map<string, PrivilegedRun>();
  readonly #renewal: NodeJS.Timeout;

  constructor(parts: CommitParts, job: SandboxJob, submitted: Map<string, Submitted>, key: string | undefined) {
    this.#parts = parts;
    this.#job = job;
    this.#submitted = submitted;
    this.#key = key;
    // If a renewal fails, the worst result is that a mark becomes an incident early.
    this.#renewal = setInterval(() => void this.#renew().catch(() => {}), LEASE_MS / 3).unref();
  }

  async doScriptWork(work: ScriptWork): Promise<void> {
    if ('run' in work) return this.#step(work);
    if ('undo' in work) {
      for (const [seed, run] of [...this.#runs].toReversed()) if (work.undo.includes(seed)) await run.undo();
      return;
    }
    const run = this.#runs.get(work.diverged);
    run?.end();
    if (run && hasActed(run.transcript)) {
      run.transcript.failure = DIVERGED;
      run.incident ??= `${DIVERGED.detail} The event was refused, and its compensation run. Check what it did.`;
    } else {
      // Only conditions have run, and those may run again.
      this.#runs.delete(work.diverged);
      delete this.#job.transcripts?.[work.diverged];
    }
  }

  /** Removes the marks in the same commit that records their actions. */
  removeMarks(writes: Writes): void {
    for (const { markId: id, incident } of this.#runs.values())
      if (id && !incident) writes.add('incidentRemovals', { id });
  }

  /**
   * Ends the job. If it is unknown whether the commit happened, nothing is compensated: any marks left become
   * incidents.
   */
  async finish(failure?: unknown): Promise<void> {
    try {
      for (const run of [...this.#runs.values()].toReversed()) {
        run.end();
        if (failure && !isUnavailable(failure)) await run.undo();
        if (run.markId && run.incident) await openRunningIncident(this.#parts.db, run.markId, run.incident);
      }
    } catch (error) {
      this.#parts.log.warn({ err: error }, 'an incident about a privileged action will open late, without its details');
    }
    clearInterval(this.#renewal);
  }

  async #step(work: RunScript): Promise<void> {
    const { seed } = work.scope;
    let run = this.#runs.get(seed);
    if (!run) {
      // Events are decided in order, so the scripts of the earlier ones are over.
      for (const earlier of this.#runs.values()) earlier.end();
      run = new PrivilegedRun(this.#parts, work, await this.#parts.registry.table(work.workflow), this.#submitted);
      this.#runs.set(seed, run);
      (this.#job.transcripts ??= {})[seed] = run.transcript;
    }
    if (this.#runs.size > PRIVILEGED_LIMITS.eventsInJob) run.transcript.failure = TOO_MANY;
    else await run.step(work.run, this.#identityOf(work));
  }

  /** An event that comes round again after a crash must find the mark of its first run, and so must what it routes. */
  #identityOf({ event: own, scope, run }: RunScript): string {
    const { seed, path } = (own.type === 'create' && own.routed?.start) || { seed: scope.seed, path: '' };
    const { event } = this.#submitted.get(seed) as Submitted;
    const mail = mailIn(event);
    if (mail) return `${scope.item.folder as string} ${mail.origin.rawHash}${path}`;
    if (event.type === 'timer') return `${event.itemId} ${run.row}${path}`;
    return (this.#key ? `${this.#key} ${[...this.#submitted.keys()].indexOf(seed)}` : seed) + path;
  }

  async #renew(): Promise<void> {
    const ids = [...this.#runs.values()].flatMap((run) => run.markId ?? []);
    if (ids.length) await renewRunningIncidents(this.#parts.db, ids, new Date(this.#parts.clock() + LEASE_MS));
  }
}
