import type { SMTPConnectionOptions } from 'nodemailer/lib/smtp-connection';
import { isLoopback } from '../../../model/address.ts';
import type { Login } from '../../../model/login.ts';
import type { TransportDoc } from './configuration.ts';

/** The URL may hold a password, so no error repeats it. */
const badUrl = (cause: string): Error =>
  new Error(`The SMTP URL ${cause}. Write smtp://HOST:PORT or smtps://USER:PASSWORD@HOST:PORT, percent-encoded.`);

export function parseSmtpUrl(text: string): SmtpServer {
  if (!URL.canParse(text)) throw badUrl('is not a URL');
  const url = new URL(text);
  if (url.protocol !== 'smtp:' && url.protocol !== 'smtps:') throw badUrl('begins with neither smtp:// nor smtps://');
  if (!url.hostname) throw badUrl('names no host');
  if (url.pathname.length > 1 || url.search || url.hash) throw badUrl('has something after its host and port');

  const login = loginOf(url);
  const secure = url.protocol === 'smtps:';
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = Number(url.port) || (secure ? 465 : login ? 587 : 25);
  const local = isLoopback(host);
  const options = {
    ...connectionOptions(host, port),
    secure,
    requireTLS: login !== null && !local,
    // A mail server on this machine tends to offer STARTTLS with a self-signed certificate, and plain text would do.
    tls: { rejectUnauthorized: secure || !local },
  };
  return { options, login };
}

function loginOf({ username, password }: URL): SmtpServer['login'] {
  if (!username && !password) return null;
  if (!username || !password) throw badUrl('needs both a user and a password, or neither');
  try {
    return { user: decodeURIComponent(username), password: decodeURIComponent(password) };
  } catch {
    throw badUrl('has a % in its user or password that is not written as %25');
  }
}

export interface SmtpServer {
  options: SMTPConnectionOptions;
  login: Login | null;
}

const TIMEOUTS = { connectionTimeout: 20_000, greetingTimeout: 20_000, socketTimeout: 120_000 };

/** nodemailer would ask the DNS about localhost, and the DNS could send a password anywhere. */
function connectionOptions(named: string, port: number): SMTPConnectionOptions {
  const host = named.toLowerCase();
  return { ...(host === 'localhost' ? { host: '127.0.0.1', servername: host } : { host }), port, ...TIMEOUTS };
}

export function smtpServerOf({ host = '', port, tls: chosen, ca, login }: TransportDoc): SmtpServer {
  const tls = chosen ?? (port === 465 ? 'implicit' : isLoopback(host) && !ca ? 'none' : 'starttls');
  const options = {
    ...connectionOptions(host, port ?? (tls === 'implicit' ? 465 : login ? 587 : 25)),
    secure: tls === 'implicit',
    requireTLS: tls === 'starttls',
    ignoreTLS: tls === 'none',
    tls: { rejectUnauthorized: true, ca },
  };
  return { options, login: login ?? null };
}
