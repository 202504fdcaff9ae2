import { schemaOf, secretFault } from '../../../backup/restore.ts';
import { BackupError, type BackupSummary } from '../../../backup/format.ts';
import { checkBackup } from '../../../backup/read.ts';
import { StartError } from '../../../model/problem.ts';
import { createLog } from '../../../runtime/log.ts';
import { reasonOf } from '../../../store/database/errors.ts';
import { show, type ClientOptions } from '../../client/command.ts';
import { readEnvironment } from '../../client/environment.ts';
import { Failure } from '../../client/failure.ts';
import { settingIn } from '../../client/local-site.ts';
import { warn } from '../../client/terminal.ts';
import { readSecretFile } from '../../../server/secret-files.ts';
import type { Environment } from '../../../server/settings.ts';
import { counted, Progress } from '../archive/progress.ts';
import { bytesIn, STANDARD, writeWhole } from './files.ts';
import { placeIn, takeBackup } from './source.ts';

export interface BackupFlags extends ClientOptions {
  check?: boolean;
  force?: boolean;
}

const KEEP_THE_SECRET = [
  'It cannot be restored without the secret, which is not in it: BUCKSLIP_SECRET, or else the file "secret" in the',
  'data folder. Keep a copy of that, apart from the backup, and one of your settings.',
];

const WHAT_IT_MEANS = [
  'The site is as it was at that time. If it ran on after that:',
  '  - mail and webhook calls that were queued then go out again, and timers that have fired since fire again;',
  '  - items and answers that came since are gone, and the requests that they decided are open again;',
  '  - what was erased since is back, and so are tokens, passwords and users that were withdrawn.',
  'Never run the old site and this one at once. To look before anything is sent or fired, start with:',
  '  BUCKSLIP_DUTIES=api buckslip serve',
];

const described = ({ rows, createdAt }: BackupSummary) =>
  `${counted(rows.items ?? 0, 'item')} and ${counted(rows.audit ?? 0, 'audit record')}, as of ${createdAt}`;

const secretIn = async (environment: Environment) =>
  settingIn(environment, 'SECRET') ?? readSecretFile(placeIn(environment).dataDir, 'secret');

type Watch = (bytes: AsyncIterable<Buffer>, see?: (chunk: Buffer) => Promise<void>) => AsyncIterable<Buffer>;

/** Shows how far the bytes have come, and puts a failure into words. `outcome` says what a failure has left. */
async function attempt<T>(outcome: string[], work: (watch: Watch) => Promise<T>): Promise<T> {
  const progress = new Progress();
  let size = 0;
  const watch: Watch = async function* (bytes, see) {
    for await (const chunk of bytes) {
      await see?.(chunk);
      size += chunk.length;
      progress.show(() => `${Math.round(size / 2 ** 20)} MB`);
      yield chunk;
    }
  };
  try {
    return await work(watch);
  } catch (error) {
    if (error instanceof Failure) throw new Failure([...error.lines, ...outcome]);
    const isWorded = error instanceof BackupError || error instanceof StartError;
    throw new Failure([isWorded ? error.message : `It failed: ${reasonOf(error)}.`, ...outcome]);
  } finally {
    progress.clear();
  }
}

/** What is written is read back as it passes, so a backup that this command reports is whole. */
export async function runBackup(file: string, flags: BackupFlags): Promise<void> {
  const environment = await readEnvironment();
  const summary = await attempt(['No backup was made.'], (watch) =>
    writeWhole(file, flags.force ?? false, (write) =>
      takeBackup(environment, flags.url, (bytes) => checkBackup(watch(bytes, write))),
    ),
  );
  const lines = [`Backed up ${described(summary)}${file === STANDARD ? '' : `, to ${file}`}.`, ...KEEP_THE_SECRET];
  if (file === STANDARD) warn(flags.json ? [JSON.stringify(summary)] : lines);
  else show(flags, { value: summary, lines });
}

export async function runCheck(file: string, flags: BackupFlags): Promise<void> {
  const environment = await readEnvironment();
  await attempt([], async (watch) => {
    const summary = await checkBackup(watch(bytesIn(file)));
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
  const place = placeIn(environment);
  const { restoreBackup } = await import('../../../backup/restore.ts');
  const restored = await attempt(['Nothing was restored.'], async (watch) => {
    const secret = await secretIn(environment);
    return restoreBackup(watch(bytesIn(file)), { ...place, secret, clock: Date.now, log: createLog('error') });
  });
  const lines = [
    `Restored ${described(restored)}, to ${place.url ? 'the database at DATABASE_URL' : place.dataDir}.`,
    ...(restored.leftOut.length > 0
      ? [`Left out, since they are not Buckslip's: ${restored.leftOut.join(', ')}.`]
      : []),
    ...WHAT_IT_MEANS,
  ];
  show(flags, { value: restored, lines });
}
