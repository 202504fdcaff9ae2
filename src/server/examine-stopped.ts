import { existsSync } from 'node:fs';
import { withDatabase } from '../backup/location.ts';
import { parseSmtpUrl } from '../mail/out/transports/smtp-server.ts';
import { SmtpPool } from '../mail/out/transports/smtp.ts';
import { messageOf } from '../model/problem.ts';
import { fault, ok, warning, type Diagnosis } from '../operations/diagnosis.ts';
import { createLog } from '../runtime/log.ts';
import { tableNames } from '../store/backup.ts';
import { clusterIn } from '../store/database/data-folder.ts';
import { serverMarkIn } from '../store/database/open.ts';
import { loadSiteSettings } from '../store/site.ts';
import { examineSettings } from './examine-settings.ts';
import { modeChangeOf } from './prepare-site.ts';
import { readSettings, type Environment, type ServerSettings } from './settings.ts';

async function database(settings: ServerSettings): Promise<Diagnosis[]> {
  const { databaseUrl: url, data: dataDir } = settings;
  // Opening an embedded database that is not there would make one.
  if (!url && ![clusterIn(dataDir), serverMarkIn(dataDir)].some(existsSync)) return [];
  const change = await withDatabase({ url, dataDir }, createLog('silent'), async (db) =>
    (await tableNames(db)).includes('site') ? modeChangeOf(await loadSiteSettings(db), settings) : undefined,
  );
  const reached = ok('database', 'It can be reached, and suits Buckslip.');
  if (!change) return [reached];
  if (!change.isConfirmed) return [reached, fault('mail settings', change.explanation)];
  return [reached, warning('mail settings', `The next start changes them: ${change.differences.join('; ')}.`)];
}

async function relay(url: string): Promise<Diagnosis> {
  // A URL can hold only a password, which needs no token from the database.
  const pool = new SmtpPool(parseSmtpUrl(url), {
    credentials: async ({ user, password = '' }) => ({ user, pass: password }),
    forget() {},
  });
  const reason = await pool.probe().finally(() => pool.close());
  return reason ? fault('BUCKSLIP_SMTP_URL', reason) : ok('BUCKSLIP_SMTP_URL', 'It is ready to take mail.');
}

/** The doctor's checks for when no server is running. They change nothing. */
export async function examineStopped(readEnvironment: () => Promise<Environment>): Promise<Diagnosis[]> {
  let settings: ServerSettings;
  try {
    settings = readSettings(await readEnvironment());
  } catch (error) {
    return [fault('settings', messageOf(error))];
  }
  const { smtpUrl } = settings;
  const failed = (subject: string) => (error: unknown) => fault(subject, messageOf(error));
  return [
    ...(await examineSettings(settings, Date.now())),
    await database(settings).catch(failed('database')),
    smtpUrl ? await relay(smtpUrl).catch(failed('BUCKSLIP_SMTP_URL')) : [],
  ].flat();
}
