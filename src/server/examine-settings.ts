import { X509Certificate } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { domainOf, isLoopback } from '../model/address.ts';
import { messageOf } from '../model/problem.ts';
import { readCertificate, type CertificateFiles } from '../operations/certificate.ts';
import { fault, ok, warning, type Diagnosis } from '../operations/diagnosis.ts';
import type { ServerSettings } from './settings.ts';

const DAY_MS = 86_400_000;
const WARNING_DAYS = 14;

/** Warns of settings that are valid, but unwise on a site in real use. */
function warningsAbout({ isTrial, senderPolicy, smtpUrl, domain, url, http, alertEmail }: ServerSettings): Diagnosis[] {
  if (isTrial) return [warning('mode', 'This is a trial: it sends no real mail, and believes every sender.')];
  const isSecure = url ? url.startsWith('https:') || isLoopback(new URL(url).hostname) : http.tls !== undefined;
  const found = {
    BUCKSLIP_SENDER_AUTH: senderPolicy.mode === 'token' && 'With "token", whoever has seen a request can answer it.',
    BUCKSLIP_SMTP_URL: !smtpUrl && 'Not set, so mail stays in the data folder unless a transport "default" takes it.',
    BUCKSLIP_DOMAIN:
      domain.endsWith('.localhost') && `Replies cannot reach ${domain}. Set a domain whose mail comes here.`,
    BUCKSLIP_URL: url
      ? !isSecure && 'It is not https, so passwords and tokens travel in the clear.'
      : "Not set, so links in mail lead to this machine's own address.",
    BUCKSLIP_ALERT_EMAIL:
      domainOf(alertEmail) === domain && `Alerts go to ${alertEmail}. Set a mailbox that someone reads.`,
  };
  return Object.entries(found).flatMap(([name, text]) => (text ? [warning(name, text)] : []));
}

async function certificate(files: CertificateFiles, now: number): Promise<Diagnosis> {
  const subject = `${files.prefix}CERT`;
  try {
    const { validToDate } = new X509Certificate((await readCertificate(files)).cert);
    const days = Math.floor((validToDate.getTime() - now) / DAY_MS);
    if (days < 0) return fault(subject, 'It has expired. Replace the files; no restart is needed.');
    return (days < WARNING_DAYS ? warning : ok)(subject, `It expires in ${days} days.`);
  } catch (error) {
    return fault(subject, messageOf(error));
  }
}

async function exposedFiles({ data }: ServerSettings): Promise<Diagnosis[]> {
  if (process.platform === 'win32') return [];
  const files = [join(data, 'secret'), join(data, 'admin-token')];
  const modes = await Promise.all(files.map((file) => stat(file).catch(() => ({ mode: 0 }))));
  return files
    .filter((_, index) => (modes[index]?.mode ?? 0) & 0o077)
    .map((file) => warning('data folder', `Others may read ${file}. Run chmod 600 on it.`));
}

export async function examineSettings(settings: ServerSettings, now: number): Promise<Diagnosis[]> {
  const certificates = [...new Set([settings.http.tls, settings.smtp.tls])].filter((files) => files !== undefined);
  return [
    ok('settings', 'All are valid.'),
    ...warningsAbout(settings),
    ...(await Promise.all(certificates.map((files) => certificate(files, now)))),
    ...(await exposedFiles(settings)),
  ];
}
