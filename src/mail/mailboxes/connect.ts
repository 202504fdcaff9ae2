import type { ImapFlow, ImapFlowError } from 'imapflow';
import { storableText } from '../../model/json.ts';
import { messageOf } from '../../model/problem.ts';
import type { Source } from '../../model/source.ts';
import type { Logins } from '../login.ts';

/** Long enough that the commands of one poll are not parted by IDLE. */
const IDLE_AFTER_MS = 200;
const MAX_LINE_BYTES = 2 ** 20;
const ignore = () => {};

/** Another try would do no better, and might lock the account. */
export const isRefusedLogin = (error: unknown): boolean => {
  const { authenticationFailed, serverResponseCode } = error as ImapFlowError;
  // RFC 5530 §3.
  return authenticationFailed === true && serverResponseCode !== 'UNAVAILABLE';
};

/** The server said no to one command, and the connection is still good. */
export const isRefusedCommand = (error: unknown): boolean => (error as ImapFlowError).responseStatus === 'NO';

/** The server wants fewer commands, which says nothing about any message. Exchange answers BAD, and others NO. */
export const isThrottled = (error: unknown): boolean =>
  /\bthrottled\b/i.test((error as ImapFlowError).responseText ?? '');

/** One line for an administrator. Of a refused command, imapflow's own message says only that it failed. */
export function describeFault(error: unknown): string {
  const { responseText, code, reason } = error as ImapFlowError & { reason?: string };
  const said = responseText ?? (code?.startsWith('ERR_SSL') ? reason : undefined) ?? (messageOf(error) || code);
  const advice = code === 'ERR_SSL_WRONG_VERSION_NUMBER' ? '; this port may need "tls": "starttls"' : '';
  const line = `${isRefusedLogin(error) ? 'the sign-in was refused: ' : ''}${said}${advice}`;
  return storableText(line.replace(/\s+/g, ' ').slice(0, 500)).replace(/[. ]+$/, '');
}

/** A client that has yet to connect. `onFault` hears of what imapflow would only log, or answer with `false`. */
export async function createClient(
  source: Source,
  {
    logins,
    messageBytes,
    onFault,
  }: { logins: Logins; messageBytes: number; onFault(this: void, error: unknown): void },
): Promise<ImapFlow> {
  const { host, port, tls, ca, login, idle, timeoutSeconds } = source;
  const imapflow = await import('imapflow');
  const timeout = timeoutSeconds * 1000;
  const warn = ({ err }: { err?: unknown }) => err && onFault(err);
  const client = new imapflow.ImapFlow({
    host,
    port,
    secure: tls === 'implicit',
    // Left open, it would go on in the clear with a server that offers no STARTTLS.
    doSTARTTLS: tls === 'starttls',
    tls: { ca, rejectUnauthorized: true },
    auth: await logins.credentials(login),
    clientInfo: { name: 'Buckslip' },
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    // After this long in IDLE, imapflow sends a NOOP, and gives up if that goes unanswered too.
    socketTimeout: timeout,
    disableAutoIdle: !idle,
    autoIdleDelay: IDLE_AFTER_MS,
    // It costs each connection a third of a megabyte.
    disableCompression: true,
    maxLineLength: MAX_LINE_BYTES,
    maxLiteralSize: messageBytes + MAX_LINE_BYTES,
    logger: { trace: ignore, debug: ignore, info: ignore, warn, error: ignore, fatal: ignore },
  });
  return client.on('error', onFault);
}
