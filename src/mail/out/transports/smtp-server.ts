import type { SMTPConnectionOptions } from 'nodemailer/lib/smtp-connection';
import type { Login } from '../../../model/login.ts';
import { isLoopback } from '../../../model/address.ts';
import type { TransportDoc } from './configuration.ts';

export interface SmtpServer {
  options: SMTPConnectionOptions;
  login: Login | null;
}

const TIMEOUTS = { connectionTimeout: 20_000, greetingTimeout: 20_000, socketTimeout: 120_000 };

/** nodemailer would ask the DNS about localhost, and the DNS could send a password anywhere. */
export function connectionOptions(named: string, port: number): SMTPConnectionOptions {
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
