// Imports from watched directories on a schedule.
import { lstat, mkdir, realpath, rename } from 'node:fs/promises';
import { basename, join, parse } from 'node:path';
import { storableText } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import { actorOf } from '../model/user.ts';
import { overlapping } from '../runtime/background-job.ts';
import { sha256 } from '../runtime/crypto.ts';
import { addIncident } from '../sinks/recorder.ts';
import {
  finishRun,
  forgetFiles,
  rememberFiles,
  watchedFiles,
  WATCHES,
  type WatchedFile,
  type WatchRun,
} from '../store/archive.ts';
import { withClaimed, type Claimed } from '../store/claims.ts';
import { isUnavailable } from '../store/database/errors.ts';
import { closeIncident } from '../store/incidents.ts';
import { FieldSheet } from './field-sheet.ts';
import { fileAt, FileReader, reasonOf, stampOf, walk, type FoundFile } from './files.ts';
import { importBatch, type ImportParts } from './import-batch.ts';
import { importFiles, lineOf, type ImportJob } from './import.ts';
import type { ImportEntry } from './protocol.ts';
import { causeFor, pathsOf, targetOf, intervalsOf, WATCH, type Watch } from './watch-settings.ts';

const exists = (path: string) => lstat(path).then(Boolean, () => false);

/** Creates folders one level at a time, so that none is created on the far side of a symbolic link. */
async function makeFolders(top: string, steps: string[]): Promise<string> {
  let folder = top;
  for (const step of steps) {
    folder = join(folder, step);
    if (!(await exists(folder))) await mkdir(folder);
    if ((await realpath(folder)) !== folder) throw new Error(`${step} is a link there.`);
  }
  return folder;
}

/** Moves a file to the same path below `moveTo`, overwriting nothing. A file that changed since it was read stays. */
async function moveImported(file: FoundFile, moveTo: string): Promise<void> {
  const folder = await makeFolders(moveTo, file.name.split('/').slice(0, -1));
  const { base, name, ext } = parse(file.name);
  let target = join(folder, base);
  for (let copy = 2; await exists(target); copy++) target = join(folder, `${name} (${copy})${ext}`);
  if (stampOf(await lstat(file.path)) === file.stamp) await rename(file.path, target);
}

const DAY_MS = 24 * 3600_000;
const FILES_PER_QUERY = 500;
/** Replies are sorted only among the files of one import, so this is large. */
const FILES_PER_IMPORT = 20_000;
const MAX_PROBLEMS = 20;

interface ScanOptions {
  name: string;
  watch: Watch;
  paths: { directory: string; sheet?: string; moveTo?: string };
  stillMs: number;
  /** Everything else that decides whether a file is accepted. When it changes, refused files are tried again. */
  conditions: unknown;
  send: ImportJob['send'];
  signal: AbortSignal;
}

/** One scan of a watched directory. */
class Scan {
  readonly #parts: ImportParts;
  readonly #options: ScanOptions;
  readonly #run: WatchRun;
  readonly #ready: FoundFile[] = [];
  #sheet: FoundFile | undefined;
  #conditionsHash = '';

  /** The counts go straight into `run`, so that it shows what was done even if the scan fails. */
  constructor(parts: ImportParts, options: ScanOptions, run: WatchRun) {
    [this.#parts, this.#options, this.#run] = [parts, options, run];
  }

  async perform(): Promise<void> {
    const { name, paths, conditions, signal } = this.#options;
    const start = this.#parts.clock();
    this.#sheet = paths.sheet ? await fileAt(paths.sheet, basename(paths.sheet)) : undefined;
    this.#conditionsHash = sha256(JSON.stringify([conditions, this.#sheet?.stamp]));
    // A sheet that is still being written would give files the wrong fields, and those cannot be corrected later.
    const isSheetStable = !this.#sheet || (await this.#filesDue([this.#sheet])).length > 0;
    const found: FoundFile[] = [];
    const checkFound = async () => {
      const due = await this.#filesDue(found.splice(0));
      if (isSheetStable) this.#ready.push(...due);
      else this.#run.waiting += due.length;
    };
    for await (const file of walk(paths.directory)) {
      signal.throwIfAborted();
      if (file.fault) this.#refuse(`${file.name}: ${file.fault}`);
      else if (file.path !== paths.sheet && found.push(file) === FILES_PER_QUERY) await checkFound();
      if (this.#ready.length >= FILES_PER_IMPORT) await this.#importReady();
    }
    await checkFound();
    await this.#importReady();
    await forgetFiles(this.#parts.db, name, new Date(start - 2 * DAY_MS - this.#options.stillMs));
  }

  #keyOf({ path }: FoundFile): string {
    const { folder, moveTo } = this.#options.watch;
    return sha256(JSON.stringify([folder, moveTo, path]));
  }

  #rowOf(file: FoundFile, more: Partial<WatchedFile> = {}): WatchedFile {
    const [key, seenAt] = [this.#keyOf(file), new Date(this.#parts.clock())];
    return { key, stamp: file.stamp, seenAt, done: false, refusal: null, refusedUnder: null, ...more };
  }

  #refuse(problem: string): void {
    if (++this.#run.refused <= MAX_PROBLEMS) this.#run.problems.push(storableText(problem));
  }

  /**
   * Returns the files that are ready to import. A file counts as unchanged by comparing two of our own scans, and not
   * by its time, since a file server's clock may be wrong.
   */
  async #filesDue(files: FoundFile[]): Promise<FoundFile[]> {
    const { db, clock } = this.#parts;
    const { name, stillMs } = this.#options;
    const keys = files.map((file) => this.#keyOf(file));
    const known = await watchedFiles(db, name, keys);
    const [due, rows]: [FoundFile[], WatchedFile[]] = [[], []];
    for (const file of files) {
      const row = known.get(this.#keyOf(file));
      const age = row?.stamp === file.stamp ? clock() - row.seenAt.getTime() : undefined;
      if (!row || age === undefined) rows.push(this.#rowOf(file));
      // The row of a file that is still there is touched daily, so that `forgetFiles` removes only those that are gone.
      else if (age > DAY_MS + stillMs) rows.push({ ...row, seenAt: new Date(clock() - stillMs) });

      if (!row || age === undefined || (age < stillMs && !row.done && !row.refusal)) this.#run.waiting++;
      else if (row.refusal && row.refusedUnder === this.#conditionsHash) this.#refuse(row.refusal);
      else if (!row.done) due.push(file);
    }
    await rememberFiles(db, name, rows);
    return due;
  }

  async #readSheet(file: FoundFile): Promise<FieldSheet> {
    await using reader = new FileReader();
    try {
      return new FieldSheet(file.path, await reader.read(file));
    } catch (error) {
      throw new Refusal('bad_request', `${file.name}: ${reasonOf(error)}`);
    }
  }

  async #importReady(): Promise<void> {
    const files = this.#ready.splice(0);
    if (files.length === 0) return;
    const { name, paths, send } = this.#options;
    const sheet = this.#sheet && (await this.#readSheet(this.#sheet));
    const refusals = new Map<FoundFile, string>();
    const job = { maxBytes: this.#parts.limits.messageBytes, sheet, needsRow: true, send };
    for await (const report of importFiles(files, job)) {
      if (report.status === 'skipped') continue;
      if (report.status !== 'refused') this.#run[report.status]++;
      else if (!refusals.has(report.file)) refusals.set(report.file, lineOf(report));
    }
    const rows: WatchedFile[] = [];
    for (const file of files) {
      const cannotMove = (error: unknown) => `${file.name}: It is imported, but cannot be moved. ${reasonOf(error)}`;
      const refusal =
        refusals.get(file) ?? (paths.moveTo && (await moveImported(file, paths.moveTo).catch(cannotMove)));
      if (refusal) this.#refuse(refusal);
      const outcome = refusal ? { refusal: storableText(refusal), refusedUnder: this.#conditionsHash } : { done: true };
      rows.push(this.#rowOf(file, outcome));
      if (rows.length === FILES_PER_QUERY) await rememberFiles(this.#parts.db, name, rows.splice(0));
    }
    await rememberFiles(this.#parts.db, name, rows);
  }
}

type Parts = ImportParts & { importRoot: string | undefined };

/** A node with no import root leaves watches to the other nodes. If none runs them in time, it raises the incident. */
const OVERDUE_WATCHES = { ...WATCHES, where: "due_at <= now - interval '5 minutes'" };

/** Imports from watched folders, each on one node at a time. */
export class Watcher {
  readonly #parts: Parts;
  readonly #stopping = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  /** Starts the next watch that is due, and returns whether there was one. Long imports overlap. */
  readonly work = overlapping((letGo) => this.#runNext(letGo));

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A run that is interrupted starts again when its lease has expired. */
  async close(): Promise<void> {
    this.#stopping.abort();
    await Promise.allSettled(this.#running);
  }

  async #runNext(letGo: () => void): Promise<boolean> {
    const parts = this.#parts;
    if (parts.registry.configured(WATCH).size === 0) return false;
    const run = withClaimed(parts, parts.importRoot ? WATCHES : OVERDUE_WATCHES, 1, ([claimed]) => {
      letGo();
      return this.#run(claimed as Claimed<{ lastRun: WatchRun | null }>);
    });
    this.#running.add(run);
    return run.finally(() => this.#running.delete(run));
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
    // The incident is updated only if the problems have changed, since someone may have dismissed it.
    if (run.problems.join() !== (lastRun?.problems ?? []).join() && isCurrent()) {
      const detail = [`The watch ${name} could not import everything.`, ...run.problems].join('\n');
      const incident = { kind: 'import', cause, itemId: null, folder: watch.folder, detail } as const;
      if (run.problems.length === 0) await closeIncident(db, { cause }, 'retried');
      else
        await sinks.write((writes) => addIncident(writes, { ...incident, remedy: { retriesItself: true } }, clock()));
    }
    const { everyMs, stillMs } = intervalsOf(watch);
    await finishRun(db, name, claim, run, new Date(clock() + (run.waiting ? Math.min(everyMs, stillMs) : everyMs)));
  }

  async #scan(name: string, watch: Watch, run: WatchRun, isCurrent: () => boolean): Promise<void> {
    const parts = this.#parts;
    const { signal } = this.#stopping;
    const paths = await pathsOf(parts.importRoot, watch);
    const { folder, user } = await targetOf(parts.db, parts.registry, watch);
    const actor = actorOf(user, { kind: 'setting' });
    const { sendMail, dates, decimal } = watch;
    async function send(entries: ImportEntry[]) {
      signal.throwIfAborted();
      if (!isCurrent()) throw new Error('The watch was changed.');
      return (await importBatch({ parts, actor, signal }, folder, { entries, sendMail, dates, decimal })).results;
    }
    const { stillMs } = intervalsOf(watch);
    const conditions = [watch, folder, user.roles];
    await new Scan(parts, { name, watch, paths, stillMs, conditions, send, signal }, run).perform();
  }
}
