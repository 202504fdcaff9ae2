import { parseSmtpUrl } from '../../../mail/out/transports/smtp-url.ts';
import { SmtpPool } from '../../../mail/out/transports/smtp.ts';
import { messageOf } from '../../../model/problem.ts';
import { fault, ok, type Finding } from '../../../operations/doctor/finding.ts';
import { createLog } from '../../../runtime/log.ts';
import { connectToServer } from '../../../store/database/connect.ts';
import { examineSettings } from '../../../server/examine-settings.ts';
import { readSettings, type Environment, type Settings } from '../../../server/settings.ts';

async function database(url: string): Promise<Finding> {
  await (await connectToServer(url, createLog('silent'))).destroy();
  return ok('database', 'It can be reached, and suits Buckslip.');
}

async function relay(url: string): Promise<Finding> {
  // A URL can hold only a password, which needs no token from the database.
  const pool = new SmtpPool(parseSmtpUrl(url), {
    credentials: async ({ user, password = '' }) => ({ user, pass: password }),
    forget() {},
  });
  const reason = await pool.probe().finally(() => pool.close());
  return reason ? fault('BUCKSLIP_SMTP_URL', reason) : ok('BUCKSLIP_SMTP_URL', 'It is ready to take mail.');
}

/** What can be checked with no server running, and without changing anything. */
export async function examineStopped(environment: Environment): Promise<Finding[]> {
  let settings: Settings;
  try {
    settings = readSettings(environment);
  } catch (error) {
    return [fault('settings', messageOf(error))];
  }
  const { databaseUrl, smtpUrl } = settings;
  const failed = (subject: string) => (error: unknown) => fault(subject, messageOf(error));
  return [
    ...(await examineSettings(settings, Date.now())),
    ...(databaseUrl ? [await database(databaseUrl).catch(failed('database'))] : []),
    ...(smtpUrl ? [await relay(smtpUrl).catch(failed('BUCKSLIP_SMTP_URL'))] : []),
  ];
}
