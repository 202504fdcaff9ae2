import { randomUUID } from 'node:crypto';
import type { Table } from '../engine/table/compile.ts';
import { mailIn } from '../model/event.ts';
import { PRIVILEGED_LIMITS, SCRIPT_LIMITS } from '../model/limits.ts';
import { messageOf, type Problem } from '../model/problem.ts';
import { nameRow } from '../model/row.ts';
import type { Row } from '../model/table.ts';
import { actorOf } from '../model/user.ts';
import { newId } from '../runtime/crypto.ts';
import type { ScriptProcess } from '../sandbox/privileged/processes.ts';
import {
  hasActed,
  type PlainScope,
  type ScriptCall,
  type ScriptQuery,
  type ScriptReport,
  type ScriptWork,
  type Transcript,
} from '../sandbox/privileged/protocol.ts';
import type { SandboxJob } from '../sandbox/protocol.ts';
import { LEASE_MS } from '../store/claims.ts';
import type { Writes } from '../store/commit.ts';
import { isUnavailable } from '../store/database/errors.ts';
import { addRunningIncident, openRunningIncident, renewRunningIncidents } from '../store/incidents.ts';
import type { CommitParts } from './parts.ts';
import { answerScript } from './script-store.ts';
import type { Submitted } from './submission.ts';

type RunScript = Extract<ScriptWork, { run: ScriptCall }>;

const BLOCKED: Problem = {
  code: 'conflict',
  detail:
    'An earlier run of this privileged action was interrupted. It is not run again until that incident is closed.',
};

/** The privileged scripts of one event: their process, their mark, and what they have answered. */
class PrivilegedRun {
  readonly transcript: Transcript;
  /** Set before the first action starts. */
  markId: string | undefined;
  /** Why an administrator must look at what the actions did, if they must. */
  incident: string | undefined;
  readonly #parts: CommitParts;
  readonly #first: RunScript;
  readonly #table: Table;
  readonly #submitted: Map<string, Submitted>;
  #process: ScriptProcess | undefined;

  constructor(parts: CommitParts, first: RunScript, table: Table, submitted: Map<string, Submitted>) {
    this.transcript = { version: first.version, steps: [], lookUps: [], followers: [] };
    this.#parts = parts;
    this.#first = first;
    this.#table = table;
    this.#submitted = submitted;
  }

  /** Runs one script, and adds its answer to the transcript. `key` identifies the event, even after a crash. */
  async step(call: ScriptCall, key: string): Promise<void> {
    if (call.script === 'action' && !this.markId && !(await this.#mark(call, key))) {
      this.transcript.failure = BLOCKED;
      return;
    }
    this.#process ??= await this.#open(this.#first.scope);
    const { value, problem, results } = await this.#process.call(call);
    this.transcript.steps.push({ ...call, value, problem });
    this.transcript.results = results ?? this.transcript.results;
  }

  /** Runs `compensate` for each action that started, last first. One that fails does not stop the others. */
  async undo(): Promise<void> {
    this.end();
    if (this.transcript.undone) return;
    const notes: NonNullable<Transcript['undone']> = (this.transcript.undone = []);
    for (const { script, row: index, to, state } of this.transcript.steps.toReversed()) {
      const row = this.#row(index);
      if (script !== 'action' || row.compensate === undefined) continue;
      const { problem } = await this.#compensate({ script: 'compensate', row: index, to, state });
      notes.push({ text: problem ? `Compensation failed. ${problem.detail}` : `${nameRow(row)} was compensated.` });
      if (problem) this.incident ??= `A privileged action failed, and so did its compensation. ${problem.detail}`;
    }
  }

  end(): void {
    this.#process?.end();
  }

  #row(index: number): Row {
    return this.#table.rows[index] as Row;
  }

  /** Compensates in a new process, since the action may have ended its own. It sees the item as the actions left it. */
  async #compensate(call: ScriptCall): Promise<ScriptReport> {
    const { scope } = this.#first;
    try {
      this.#process = await this.#open({ ...scope, item: { ...scope.item, ...this.transcript.results?.item } });
      return await this.#process.call(call);
    } catch (error) {
      return { problem: { code: 'script_error', detail: messageOf(error) } };
    } finally {
      this.end();
    }
  }

  #open(scope: PlainScope): Promise<ScriptProcess> {
    const { processes, log } = this.#parts;
    const { script, rows } = this.#table;
    const { event, workflow } = this.#first;
    return processes.open(
      { program: { script, rows }, scope },
      { answer: (query) => this.#answer(query), log: log.child({ table: workflow.name, itemId: event.itemId }) },
    );
  }

  /** What a script queues is done in its author's name, with an administrator's rights. */
  async #answer(query: ScriptQuery): Promise<unknown> {
    const email = this.#table.privileged?.authors[0] ?? '';
    const roles = [...((await this.#parts.registry.user(email))?.roles ?? []), 'admin'];
    const actor = actorOf({ email, aliases: [], roles }, { kind: 'script', itemId: this.#first.event.itemId });
    const { followers } = this.transcript;
    const queue = (submitted: Submitted) => {
      if (followers.length >= SCRIPT_LIMITS.effects)
        throw new Error(`an event can queue ${SCRIPT_LIMITS.effects} changes`);
      const seed = randomUUID();
      followers.push({ event: submitted.event, seed });
      this.#submitted.set(seed, submitted);
    };
    const answer = await answerScript(this.#parts, actor, queue, query);
    if (query.name === 'rows') this.transcript.lookUps.push(query.args);
    return answer;
  }

  async #mark(call: ScriptCall, key: string): Promise<boolean> {
    const { db, clock } = this.#parts;
    const { event, scope, workflow } = this.#first;
    const [id, now] = [newId(), clock()];
    const incident = {
      kind: 'script',
      cause: `script ${key}`,
      itemId: event.itemId,
      folder: scope.item.folder as string,
      detail:
        `An event was interrupted after the privileged action of row "${this.#row(call.row).label}" in ` +
        `${workflow.name} had started. Check what it did outside Buckslip, then close this incident.`,
      remedy: { unblocks: true },
    } as const;
    if (await addRunningIncident(db, id, incident, new Date(now), new Date(now + LEASE_MS))) this.markId = id;
    return this.markId !== undefined;
  }
}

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
