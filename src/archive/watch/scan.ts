import { basename } from 'node:path';
import { storableText } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import { sha256 } from '../../runtime/crypto.ts';
import {
  forgetFiles,
  rememberFiles,
  watchedFiles,
  type WatchedFile,
  type WatchRun,
} from '../../store/archive/watches.ts';
import { importFiles, lineOf, type Importing } from '../import.ts';
import { Files } from '../read/files.ts';
import { FieldSheet } from '../read/sheet.ts';
import { fileAt, reasonOf, walk, type Found } from '../read/walk.ts';
import type { ImportParts } from '../take/intake.ts';
import { moveAside } from './move-aside.ts';
import type { Watch } from './settings.ts';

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
