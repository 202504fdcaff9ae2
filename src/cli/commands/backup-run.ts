import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { lstat, open, rename } from 'node:fs/promises';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { BackupError, type BackupSummary } from '../../backup/format.ts';
import { withDatabase, type DatabaseLocation } from '../../backup/location.ts';
import { checkBackup } from '../../backup/read.ts';
import { restoreBackup, schemaOf, secretFault } from '../../backup/restore.ts';
import { writeBackup, type Receiver } from '../../backup/write.ts';
import { messageOf, StartError, type Problem } from '../../model/problem.ts';
import { createLog } from '../../runtime/log.ts';
import { readSecretFile } from '../../server/secret-files.ts';
import type { Environment } from '../../server/settings.ts';
import { clusterIn, sync } from '../../store/database/data-folder.ts';
import { reasonOf } from '../../store/database/errors.ts';
import { lockFolder } from '../../store/database/folder-lock.ts';
import { ApiFailure, findServer } from '../api.ts';
import { show, type ClientOptions } from '../command.ts';
import { localSite, readEnvironment, settingIn } from '../environment.ts';
import { cannotRead } from '../files.ts';
import { countedInThousands, Failure, Progress, warn } from '../terminal.ts';

const STDIO = '-';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type Write = (chunk: Buffer) => Promise<void>;

async function* bytesIn(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === STDIO ? process.stdin : (await open(file)).createReadStream({ highWaterMark: 2 ** 20 });
  } catch (error) {
    throw cannotRead(file, error);
  }
}

const failingAs = (target: string) => (error: unknown) => {
  throw new Failure(`Cannot write ${target}: ${messageOf(error)}`);
};

function toStandardOutput<T>(fill: (write: Write) => Promise<T>): Promise<T> {
  if (process.stdout.isTTY) throw new Failure('A backup is not for the terminal. Name a file, or redirect the output.');
  // An error is reported by the write that failed, so the usual handler is not wanted.
  process.stdout.removeAllListeners('error').on('error', () => {});
  const write = promisify<Buffer, void>(process.stdout.write.bind(process.stdout));
  return fill((chunk) => write(chunk).catch(failingAs('to standard output')));
}

async function requireFree(file: string, mayReplace: boolean): Promise<void> {
  const found = await lstat(file).catch(() => undefined);
  if (found && !found.isFile()) throw new Failure(`${file} exists, and is no plain file. Give the name of a new file.`);
  if (found && !mayReplace) throw new Failure(`${file} exists. Give another name, or --force to replace it.`);
}

/** The file gets its name only once it is complete and on disk, so a partial backup is never mistaken for one. */
async function writeAtomically<T>(file: string, mayReplace: boolean, fill: (write: Write) => Promise<T>): Promise<T> {
  if (file === STDIO) return toStandardOutput(fill);
  await requireFree(file, mayReplace);
  const fail = failingAs(file);
  const temporary = `${file}.partial-${randomBytes(4).toString('hex')}`;
  const handle = await open(temporary, 'wx', 0o600).catch(fail);
  function giveUp(signal: NodeJS.Signals): void {
    rmSync(temporary, { force: true });
    process.kill(process.pid, signal);
  }
  for (const signal of SIGNALS) process.once(signal, giveUp);
  try {
    const result = await fill((chunk) => handle.appendFile(chunk).catch(fail));
    await handle.sync().catch(fail);
    await handle.close().catch(fail);
    await requireFree(file, mayReplace);
    await rename(temporary, file).catch(fail);
    sync(dirname(file));
    return result;
  } finally {
    for (const signal of SIGNALS) process.off(signal, giveUp);
    await handle.close();
    rmSync(temporary, { force: true });
  }
}

const databaseLocation = (environment: Environment): DatabaseLocation => ({
  url: environment.DATABASE_URL?.trim() || undefined,
  dataDir: localSite(environment).dataDir,
});

/** This does not use fetch, which gives up after five minutes. A large site can take longer to copy. */
async function download<T>({ url, token }: { url: string; token: string }, receive: Receiver<T>): Promise<T> {
  const { request } = url.startsWith('https:') ? https : http;
  const options = { method: 'POST', headers: { authorization: `Bearer ${token}` }, agent: false };
  const [response] = (await once(request(`${url.replace(/\/+$/, '')}/api/backup`, options).end(), 'response').catch(
    (error: unknown) => {
      throw new Failure(`No answer from ${url}: ${reasonOf(error)}. Give the server's address with --url.`);
    },
  )) as [IncomingMessage];
  if (response.statusCode !== 200) {
    const problem = (await json(response).catch(() => undefined)) as Problem | undefined;
    throw problem?.detail
      ? new ApiFailure(problem)
      : new Failure(`${url} answered with status ${response.statusCode}.`);
  }
  async function* bytes() {
    try {
      yield* response as AsyncIterable<Buffer>;
    } catch {
      throw new Failure('The server broke off the backup. Its log says why.');
    }
  }
  return receive(bytes()).finally(() => response.destroy());
}

async function isInUse(dataDir: string): Promise<boolean> {
  try {
    (await lockFolder(dataDir))();
    return false;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code) throw error;
    return true;
  }
}

/** Reads the database directly if it can. An embedded database that is in use is read through its server. */
async function takeBackup<T>(environment: Environment, url: string | undefined, receive: Receiver<T>) {
  if (url) return download(await findServer(environment, url), receive);
  const location = databaseLocation(environment);
  if (!location.url) {
    if (!existsSync(clusterIn(location.dataDir))) {
      throw new Failure(
        `There is no database in ${location.dataDir}. Set BUCKSLIP_DATA or DATABASE_URL, or give --url.`,
      );
    }
    if (await isInUse(location.dataDir))
      return download(await findServer(environment, localSite(environment).url), receive);
  }
  return withDatabase(location, createLog('error'), (db) => writeBackup(db, Date.now, receive));
}

export interface BackupFlags extends ClientOptions {
  check?: boolean;
  force?: boolean;
}

const KEEP_THE_SECRET = [
  'It cannot be restored without the secret, which is not in it: BUCKSLIP_SECRET, or else the file "secret" in the',
  'data folder. Keep a copy of that, apart from the backup, and one of your settings.',
];

const AFTER_RESTORE = [
  'The site is as it was at that time. If it ran on after that:',
  '  - mail and webhook calls that were queued then go out again, and timers that have fired since fire again;',
  '  - items and answers that came since are gone, and the requests that they decided are open again;',
  '  - what was erased since is back, and so are tokens, passwords and users that were withdrawn.',
  'Never run the old site and this one at once. To look before anything is sent or fired, start with:',
  '  BUCKSLIP_DUTIES=api buckslip serve',
];

const described = ({ rows, createdAt }: BackupSummary) =>
  `${countedInThousands(rows.items ?? 0, 'item')} and ${countedInThousands(rows.audit ?? 0, 'audit record')}, as of ${createdAt}`;

const secretIn = async (environment: Environment) =>
  settingIn(environment, 'SECRET') ?? readSecretFile(databaseLocation(environment).dataDir, 'secret');

type Track = (bytes: AsyncIterable<Buffer>, see?: (chunk: Buffer) => Promise<void>) => AsyncIterable<Buffer>;

/** Shows progress while `work` runs, and explains a failure. `outcome` says what state a failure leaves things in. */
async function withProgress<T>(outcome: string[], work: (track: Track) => Promise<T>): Promise<T> {
  const progress = new Progress();
  let size = 0;
  const track: Track = async function* (bytes, see) {
    for await (const chunk of bytes) {
      await see?.(chunk);
      size += chunk.length;
      progress.show(() => `${Math.round(size / 2 ** 20)} MB`);
      yield chunk;
    }
  };
  try {
    return await work(track);
  } catch (error) {
    if (error instanceof Failure) throw new Failure([...error.lines, ...outcome]);
    const isExplained = error instanceof BackupError || error instanceof StartError;
    throw new Failure([isExplained ? error.message : `It failed: ${reasonOf(error)}.`, ...outcome]);
  } finally {
    progress.clear();
  }
}

/** The backup is checked as it is written, so one that this command reports is known to be complete. */
export async function runBackup(file: string, flags: BackupFlags): Promise<void> {
  const environment = await readEnvironment();
  const summary = await withProgress(['No backup was made.'], (track) =>
    writeAtomically(file, flags.force ?? false, (write) =>
      takeBackup(environment, flags.url, (bytes) => checkBackup(track(bytes, write))),
    ),
  );
  const lines = [`Backed up ${described(summary)}${file === STDIO ? '' : `, to ${file}`}.`, ...KEEP_THE_SECRET];
  if (file === STDIO) warn(flags.json ? [JSON.stringify(summary)] : lines);
  else show(flags, { value: summary, lines });
}

export async function runCheck(file: string, flags: BackupFlags): Promise<void> {
  const environment = await readEnvironment();
  await withProgress([], async (track) => {
    const summary = await checkBackup(track(bytesIn(file)));
    schemaOf(summary);
    const fault = secretFault(summary, await secretIn(environment));
    const lines = [
      `The backup is whole, and this release can restore it. It holds ${described(summary)}.`,
      fault ?? 'The secret here is the one that it needs.',
    ];
    show(flags, { value: { ...summary, secretFits: !fault }, lines });
  });
}

export async function runRestore(file: string, flags: BackupFlags): Promise<void> {
  const environment = await readEnvironment();
  const location = databaseLocation(environment);
  const restored = await withProgress(['Nothing was restored.'], async (track) => {
    const secret = await secretIn(environment);
    return restoreBackup(track(bytesIn(file)), { ...location, secret, clock: Date.now, log: createLog('error') });
  });
  const lines = [
    `Restored ${described(restored)}, to ${location.url ? 'the database at DATABASE_URL' : location.dataDir}.`,
    ...(restored.leftOut.length > 0
      ? [`Left out, since they are not Buckslip's: ${restored.leftOut.join(', ')}.`]
      : []),
    ...AFTER_RESTORE,
  ];
  show(flags, { value: restored, lines });
}
