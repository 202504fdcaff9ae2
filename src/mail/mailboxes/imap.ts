import type { ImapFlow, ImapFlowError } from 'imapflow';
import { storableText } from '../../model/json.ts';
import { messageOf } from '../../model/problem.ts';
import type { Source } from '../../model/source.ts';
import type { Logins } from '../../administration/logins.ts';

/** This is long enough that the client does not enter IDLE between the commands of one poll. */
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

/** Describes an error in one line for an administrator. For a refused command, imapflow says only that it failed. */
export function describeError(error: unknown): string {
  const { responseText, code, reason } = error as ImapFlowError & { reason?: string };
  const said = responseText ?? (code?.startsWith('ERR_SSL') ? reason : undefined) ?? (messageOf(error) || code);
  const advice = code === 'ERR_SSL_WRONG_VERSION_NUMBER' ? '; this port may need "tls": "starttls"' : '';
  const line = `${isRefusedLogin(error) ? 'the sign-in was refused: ' : ''}${said}${advice}`;
  return storableText(line.replace(/\s+/g, ' ').slice(0, 500)).replace(/[. ]+$/, '');
}

/** Makes a client, unconnected. `onError` is told of errors that imapflow only logs, or answers with `false`. */
async function createClient(source: Source, logins: Logins, messageBytes: number, onError: (error: unknown) => void) {
  const { host, port, tls, ca, login, idle, timeoutSeconds } = source;
  const imapflow = await import('imapflow');
  const timeout = timeoutSeconds * 1000;
  const warn = ({ err }: { err?: unknown }) => err && onError(err);
  const client = new imapflow.ImapFlow({
    host,
    port,
    secure: tls === 'implicit',
    // If this were left unset, imapflow would go on unencrypted with a server that offers no STARTTLS.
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
    // Compression costs each connection a third of a megabyte.
    disableCompression: true,
    maxLineLength: MAX_LINE_BYTES,
    maxLiteralSize: messageBytes + MAX_LINE_BYTES,
    logger: { trace: ignore, debug: ignore, info: ignore, warn, error: ignore, fatal: ignore },
  });
  return client.on('error', onError);
}

export interface ListedMessage {
  uid: number;
  /** Some servers only estimate it. */
  size: number;
  receivedAt: Date | undefined;
  /** Someone has deleted it, though the server keeps it until the mailbox is expunged. */
  isDeleted: boolean;
}

export const PAGE = 500;
const LOGOUT_MS = 1000;

/** One connection to a source's mailbox. Messages are named by UID, since other clients shift the sequence numbers. */
export class Mailbox {
  readonly #source: Source;
  readonly #logins: Logins;
  readonly #messageBytes: number;
  #client: ImapFlow | undefined;
  #lastError: unknown;
  #isClosed = false;

  constructor(source: Source, logins: Logins, messageBytes: number) {
    this.#source = source;
    this.#logins = logins;
    this.#messageBytes = messageBytes;
  }

  get #imap(): ImapFlow {
    if (this.#client?.usable) return this.#client;
    throw new Error(`the connection was lost${this.#lastError ? ` (${describeError(this.#lastError)})` : ''}`);
  }

  async connect(listeners?: { onMail(this: void): void; onClose(this: void): void }): Promise<void> {
    const onError = (error: unknown) => void (this.#lastError = error);
    const client = await createClient(this.#source, this.#logins, this.#messageBytes, onError);
    if (this.#isClosed) throw new Error('the source was stopped');
    this.#client = client;
    await client.connect().catch((error: { authenticationFailed?: boolean }) => {
      if (error.authenticationFailed) this.#logins.forget(this.#source.login);
      throw error;
    });
    if (listeners) client.on('exists', listeners.onMail).on('close', listeners.onClose);
  }

  /** Opens the mailbox again, which is the only sure way to learn its UIDVALIDITY. */
  async select() {
    const { mailbox, after } = this.#source;
    const opened = await this.#imap.mailboxOpen(mailbox, { readOnly: after === 'keep' });
    const { uidValidity, uidNext, exists, readOnly = false } = opened;
    // RFC 3501 §6.3.1 lets older servers leave out UIDNEXT.
    const highestUid =
      exists === 0 ? 0 : uidNext ? uidNext - 1 : ((await this.#imap.fetchOne('*', { uid: true })) || { uid: 0 }).uid;
    return { uidValidity: String(uidValidity), highestUid, messages: exists, readOnly };
  }

  async mailboxes(): Promise<string[]> {
    return (await this.#imap.list({ listOnly: true })).map(({ path }) => path);
  }

  /** Lists the first page of the messages in a set of UIDs. Memory stays bounded, however many more there are. */
  async list(uids: string): Promise<ListedMessage[]> {
    const found = new Map<number, ListedMessage>();
    const firstPage = () => [...found.values()].sort((a, b) => a.uid - b.uid).slice(0, PAGE);
    let ceiling = Infinity;
    const wanted = { size: true, internalDate: true, flags: true };
    for await (const { uid, size, internalDate, flags } of this.#imap.fetch(uids, wanted, { uid: true })) {
      // A change of flags by another client is reported in the same form, without a size.
      if (size === undefined || uid > ceiling) continue;
      const receivedAt = internalDate instanceof Date ? internalDate : undefined;
      found.set(uid, { uid, size, receivedAt, isDeleted: flags?.has('\\Deleted') ?? false });
      if (found.size < 2 * PAGE) continue;
      ceiling = firstPage().at(-1)?.uid ?? ceiling;
      for (const known of found.keys()) if (known > ceiling) found.delete(known);
    }
    return firstPage();
  }

  /** All messages after one UID and up to another, in order. The window widens over gaps, which may be vast. */
  async *pages(after: number, highestUid: number): AsyncGenerator<ListedMessage[]> {
    for (let [last, width] = [after, PAGE]; last < highestUid;) {
      const end = Math.min(last + width, highestUid);
      const page = await this.list(`${last + 1}:${end}`);
      if (page.length) yield page;
      last = page[PAGE - 1]?.uid ?? end;
      width = page.length < PAGE / 4 ? width * 4 : PAGE;
    }
  }

  /** Downloads what the server hands over, and sets no flag. Each message is cut one byte past the size limit. */
  async download(uids: number[]): Promise<Map<number, Buffer>> {
    const found = new Map<number, Buffer>();
    const wanted = { source: { maxLength: this.#messageBytes + 1 } };
    for await (const { uid, source } of this.#imap.fetch(uids.join(), wanted, { uid: true })) {
      if (source?.length) found.set(uid, source);
    }
    return found;
  }

  /** Marks, moves or deletes these messages and no others. If the server will not, it gives the reason. */
  async tidy(uids: number[]): Promise<string | undefined> {
    const imap = this.#imap;
    if (imap.mailbox && imap.mailbox.readOnly && this.#source.after !== 'keep') return 'the mailbox is read-only';
    this.#lastError = undefined;
    if (await this.#tidy(uids.join())) return undefined;
    const error = this.#lastError;
    // imapflow answers false for a lost connection too, which is no refusal.
    await this.#imap.noop();
    return error ? describeError(error) : 'the mailbox does not allow it';
  }

  async #tidy(uids: string): Promise<boolean> {
    const { after, moveTo } = this.#source;
    if (after === 'markRead') return this.#imap.messageFlagsAdd(uids, ['\\Seen'], { uid: true, silent: true });
    if (after === 'delete') return this.#delete(uids);
    if (!moveTo || (await this.#move(uids, moveTo))) return true;
    // RFC 9051 §7.1.
    if ((this.#lastError as { serverResponseCode?: string } | undefined)?.serverResponseCode !== 'TRYCREATE')
      return false;
    const isMade = await this.#imap.mailboxCreate(moveTo).then(Boolean, () => false);
    return isMade && this.#move(uids, moveTo);
  }

  async #move(uids: string, target: string): Promise<boolean> {
    if (this.#imap.capabilities.has('MOVE')) return Boolean(await this.#imap.messageMove(uids, target, { uid: true }));
    return Boolean(await this.#imap.messageCopy(uids, target, { uid: true })) && this.#delete(uids);
  }

  /** Without UID EXPUNGE (RFC 4315 §2.1) they are only flagged: a plain EXPUNGE would take what others flagged too. */
  #delete(uids: string): Promise<boolean> {
    const options = { uid: true, silent: true };
    if (this.#imap.capabilities.has('UIDPLUS')) return this.#imap.messageDelete(uids, options);
    return this.#imap.messageFlagsAdd(uids, ['\\Deleted'], options);
  }

  /** Logs out without CLOSE, which would expunge. It does not wait long for a server that does not answer. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const client = this.#client?.removeAllListeners('exists').removeAllListeners('close');
    const timer = setTimeout(() => client?.close(), LOGOUT_MS);
    if (client?.usable) await client.logout().catch(() => {});
    clearTimeout(timer);
    client?.close();
  }
}
