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
import { fileAt, Files, reasonOf, stampOf, walk, type Found } from './files.ts';
import { takeBatch, type ImportParts } from './import-batch.ts';
import { importFiles, lineOf, type Importing } from './import.ts';
import type { Entry } from './protocol.ts';
import { causeFor, pathsOf, targetOf, timesOf, WATCH, type Watch } from './watch-settings.ts';

const exists = (path: string) => lstat(path).then(Boolean, () => false);

/** A level at a time, so that nothing is made on the far side of a link. */
async function madeBelow(top: string, steps: string[]): Promise<string> {
  let folder = top;
  for (const step of steps) {
    folder = join(folder, step);
    if (!(await exists(folder))) await mkdir(folder);
    if ((await realpath(folder)) !== folder) throw new Error(`${step} is a link there.`);
  }
  return folder;
}

/** Moves a file to the same place below `aside`, over nothing. One that has changed since it was read stays. */
export async function moveAside(file: Found, aside: string): Promise<void> {
  const folder = await madeBelow(aside, file.name.split('/').slice(0, -1));
  const { base, name, ext } = parse(file.name);
  let target = join(folder, base);
  for (let copy = 2; await exists(target); copy++) target = join(folder, `${name} (${copy})${ext}`);
  if (stampOf(await lstat(file.path)) === file.stamp) await rename(file.path, target);
}

const DAY_MS = 24 * 3600_000;
const FILES_IN_STATEMENT = 500;
/** Replies are put in order among the files that are imported together. */
const FILES_TOGETHER = 20_000;
const MAX_PROBLEMS = 20;

export interface Scanning {
  name: string;
  watch: Watch;
  paths: { directory: string; sheet?: string; aside?: string };
  stillMs: number;
  /** All else that decides whether a file is taken. When it changes, what was refused is tried again. */
  terms: unknown;
  send: Importing['send'];
  signal: AbortSignal;
}

/** One look at a watched directory. */
export class Scan {
  readonly #parts: ImportParts;
  readonly #scanning: Scanning;
  readonly #run: WatchRun;
  readonly #ready: Found[] = [];
  #sheet: Found | undefined;
  #terms = '';

  /** It counts into `run`, which so holds what was done even if the scan fails. */
  constructor(parts: ImportParts, scanning: Scanning, run: WatchRun) {
    [this.#parts, this.#scanning, this.#run] = [parts, scanning, run];
  }

  async perform(): Promise<void> {
    const { name, paths, terms, signal } = this.#scanning;
    const start = this.#parts.clock();
    this.#sheet = paths.sheet ? await fileAt(paths.sheet, basename(paths.sheet)) : undefined;
    this.#terms = sha256(JSON.stringify([terms, this.#sheet?.stamp]));
    // Half a sheet would give files the wrong fields for good.
    const isSheetStill = !this.#sheet || (await this.#due([this.#sheet])).length > 0;
    const found: Found[] = [];
    const sift = async () => {
      const due = await this.#due(found.splice(0));
      if (isSheetStill) this.#ready.push(...due);
      else this.#run.waiting += due.length;
    };
    for await (const file of walk(paths.directory)) {
      signal.throwIfAborted();
      if (file.fault) this.#refuse(`${file.name}: ${file.fault}`);
      else if (file.path !== paths.sheet && found.push(file) === FILES_IN_STATEMENT) await sift();
      if (this.#ready.length >= FILES_TOGETHER) await this.#importReady();
    }
    await sift();
    await this.#importReady();
    await forgetFiles(this.#parts.db, name, new Date(start - 2 * DAY_MS - this.#scanning.stillMs));
  }

  #keyOf({ path }: Found): string {
    const { folder, moveTo } = this.#scanning.watch;
    return sha256(JSON.stringify([folder, moveTo, path]));
  }

  #rowOf(file: Found, more: Partial<WatchedFile> = {}): WatchedFile {
    const [key, seenAt] = [this.#keyOf(file), new Date(this.#parts.clock())];
    return { key, stamp: file.stamp, seenAt, done: false, refusal: null, refusedUnder: null, ...more };
  }

  #refuse(problem: string): void {
    if (++this.#run.refused <= MAX_PROBLEMS) this.#run.problems.push(storableText(problem));
  }

  /** Those that are to be read. Stillness goes by two looks of ours, since a file server's clock may be anywhere. */
  async #due(files: Found[]): Promise<Found[]> {
    const { db, clock } = this.#parts;
    const { name, stillMs } = this.#scanning;
    const known = await watchedFiles(
      db,
      name,
      files.map((file) => this.#keyOf(file)),
    );
    const [due, rows]: [Found[], WatchedFile[]] = [[], []];
    for (const file of files) {
      const row = known.get(this.#keyOf(file));
      const age = row?.stamp === file.stamp ? clock() - row.seenAt.getTime() : undefined;
      if (!row || age === undefined) rows.push(this.#rowOf(file));
      else if (age > DAY_MS + stillMs) rows.push({ ...row, seenAt: new Date(clock() - stillMs) });

      if (!row || age === undefined || (age < stillMs && !row.done && !row.refusal)) this.#run.waiting++;
      else if (row.refusal && row.refusedUnder === this.#terms) this.#refuse(row.refusal);
      else if (!row.done) due.push(file);
    }
    await rememberFiles(db, name, rows);
    return due;
  }

  async #readSheet(file: Found): Promise<FieldSheet> {
    const files = new Files();
    try {
      return new FieldSheet(file.path, await files.read(file));
    } catch (error) {
      throw new Refusal('bad_request', `${file.name}: ${reasonOf(error)}`);
    } finally {
      await files.close();
    }
  }

  async #importReady(): Promise<void> {
    const files = this.#ready.splice(0);
    if (files.length === 0) return;
    const { name, paths, send } = this.#scanning;
    const sheet = this.#sheet && (await this.#readSheet(this.#sheet));
    const refusals = new Map<Found, string>();
    const importing = { mostBytes: this.#parts.limits.messageBytes, sheet, needsRow: true, send };
    for await (const report of importFiles(files, importing)) {
      if (report.status !== 'refused') this.#run[report.status]++;
      else if (!refusals.has(report.file)) refusals.set(report.file, lineOf(report));
    }
    const rows: WatchedFile[] = [];
    for (const file of files) {
      const stuck = (error: unknown) => `${file.name}: It is imported, but cannot be moved. ${reasonOf(error)}`;
      const refusal = refusals.get(file) ?? (paths.aside && (await moveAside(file, paths.aside).catch(stuck)));
      if (refusal) this.#refuse(refusal);
      rows.push(
        this.#rowOf(file, refusal ? { refusal: storableText(refusal), refusedUnder: this.#terms } : { done: true }),
      );
      if (rows.length === FILES_IN_STATEMENT) await rememberFiles(this.#parts.db, name, rows.splice(0));
    }
    await rememberFiles(this.#parts.db, name, rows);
  }
}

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
      else await sinks.write((writes) => addIncident(writes, { ...trouble, remedy: { retriesItself: true } }, clock()));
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
