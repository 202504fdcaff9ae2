import { storableText } from '../model/json.ts';
import { actorOf } from '../model/user.ts';
import { overlapping } from '../runtime/background-job.ts';
import { addTrouble } from '../sinks/recorder.ts';
import { withClaimed, type Claimed } from '../store/claims.ts';
import { isUnavailable } from '../store/database/errors.ts';
import { closeIncident } from '../store/operations/incidents.ts';
import { finishRun, WATCHES, type WatchRun } from '../store/archive/watches.ts';
import type { Entry } from './protocol.ts';
import { reasonOf } from './read/walk.ts';
import type { ImportParts } from './take/intake.ts';
import { takeBatch } from './take/take.ts';
import { Scan } from './watch/scan.ts';
import { causeFor, pathsOf, targetOf, timesOf, WATCH, type Watch } from './watch/settings.ts';

type Parts = ImportParts & { importRoot: string | undefined };

/** A node with no import root leaves the watches to the others. If none of them comes, it raises the incident. */
const NEGLECTED = { ...WATCHES, where: "due_at <= now - interval '5 minutes'" };

/** Imports from watched folders, each on one node at a time. */
export class Watcher {
  readonly #parts: Parts;
  readonly #stopping = new AbortController();
  readonly #underWay = new Set<Promise<unknown>>();
  /** It says whether there was anything to do. A long import goes on meanwhile, and holds up no other watch. */
  readonly work = overlapping((letGo) => this.#runNext(letGo));

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A run that is cut short is taken up again when its lease has run out. */
  async close(): Promise<void> {
    this.#stopping.abort();
    await Promise.allSettled(this.#underWay);
  }

  async #runNext(letGo: () => void): Promise<boolean> {
    const parts = this.#parts;
    if (parts.registry.configured(WATCH).size === 0) return false;
    const round = withClaimed(parts, parts.importRoot ? WATCHES : NEGLECTED, 1, ([claimed]) => {
      letGo();
      return this.#run(claimed as Claimed<{ lastRun: WatchRun | null }>);
    });
    this.#underWay.add(round);
    return round.finally(() => this.#underWay.delete(round));
  }

  async #run({ id: name, claim, lastRun }: Claimed<{ lastRun: WatchRun | null }>): Promise<void> {
    const { db, clock, registry, sinks } = this.#parts;
    await registry.refresh();
    const watch = registry.configured(WATCH).get(name);
    if (!watch) return;
    const run: WatchRun = {
      at: new Date(clock()).toISOString(),
      imported: 0,
      present: 0,
      waiting: 0,
      refused: 0,
      problems: [],
    };
    const isCurrent = () => JSON.stringify(registry.configured(WATCH).get(name)) === JSON.stringify(watch);
    try {
      await this.#scan(name, watch, run, isCurrent);
    } catch (error) {
      if (this.#stopping.signal.aborted) return;
      if (isUnavailable(error)) throw error;
      if (isCurrent()) run.problems.unshift(storableText(reasonOf(error)));
    }

    const cause = causeFor(name);
    // The same problems as last time are no news, and may have been dismissed.
    if (run.problems.join() !== (lastRun?.problems ?? []).join() && isCurrent()) {
      const detail = [`The watch ${name} could not import everything.`, ...run.problems].join('\n');
      const trouble = { kind: 'import', cause, itemId: null, folder: watch.folder, detail } as const;
      if (run.problems.length === 0) await closeIncident(db, { cause }, 'retried');
      else await sinks.write((writes) => addTrouble(writes, { ...trouble, remedy: { retriesItself: true } }, clock()));
    }
    const { everyMs, stillMs } = timesOf(watch);
    await finishRun(db, name, claim, run, new Date(clock() + (run.waiting ? Math.min(everyMs, stillMs) : everyMs)));
  }

  async #scan(name: string, watch: Watch, run: WatchRun, isCurrent: () => boolean): Promise<void> {
    const parts = this.#parts;
    const { signal } = this.#stopping;
    const paths = await pathsOf(parts.importRoot, watch);
    const { folder, user } = await targetOf(parts.db, parts.registry, watch);
    const actor = actorOf(user, { kind: 'setting' });
    const { sendMail, dates, decimal } = watch;
    async function send(entries: Entry[]) {
      signal.throwIfAborted();
      if (!isCurrent()) throw new Error('The watch was changed.');
      return (await takeBatch({ parts, actor, signal }, folder, { entries, sendMail, dates, decimal })).results;
    }
    const { stillMs } = timesOf(watch);
    await new Scan(
      parts,
      { name, watch, paths, stillMs, terms: [watch, folder, user.roles], send, signal },
      run,
    ).perform();
  }
}
