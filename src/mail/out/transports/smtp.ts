import { Readable } from 'node:stream';
import SMTPConnection, { type SMTPConnectionOptions, type SMTPError } from 'nodemailer/lib/smtp-connection';
import XOAuth2 from 'nodemailer/lib/xoauth2';
import { normalAddress, quotedAddress } from '../../../model/address.ts';
import { messageOf } from '../../../model/problem.ts';
import { slicesOf } from '../../../runtime/bytes.ts';
import type { Credentials, Logins } from '../../../administration/logins.ts';
import type { Composed } from '../compose/compose.ts';
import type { SmtpServer } from './smtp-server.ts';
import type { RecipientResult, SendResult, TransportDriver } from './transport.ts';

/** The facts of one mail transaction (RFC 5321 §3.3). */
interface Exchange {
  /** For each recipient, the answer to RCPT if it was a refusal. */
  refusals: (string | undefined)[];
  /** How much of the message was handed to the connection. */
  handedOver: 'none' | 'part' | 'all';
  end: { accepted: string } | { error: SMTPError };
}

/** A connection that is ready for mail: greeted, secured and signed in. nodemailer turns Nagle's algorithm off. */
export function connect(options: SMTPConnectionOptions, login?: Credentials): Promise<SMTPConnection> {
  return new Promise((resolve, reject) => {
    const connection = new SMTPConnection(options);
    const settle = (error?: Error | null): void => {
      if (!error) return resolve(connection);
      reject(error);
      connection.close();
    };
    // This listener stays on. A later error ends the connection, and reaches the mail that was using it through `send`.
    connection.on('error', reject);
    connection.once('end', () => reject(new Error('Connection closed unexpectedly')));
    connection.connect((error) => {
      if (error || !login || !connection.allowsAuth) settle(error);
      else connection.login('pass' in login ? { ...login } : { user: login.user, oauth2: new XOAuth2(login) }, settle);
    });
  });
}

/** RFC 5321 §4.5.3.2.6: a server may take this long to answer the end of a message. Giving up sooner makes duplicates. */
const END_OF_DATA_MS = 10 * 60_000;
const NO_UTF8 = '553 5.6.7 The address is not ASCII, and the server does not offer SMTPUTF8';

function transact(connection: SMTPConnection, mail: Composed): Promise<Exchange> {
  // A domain in its ASCII form needs no SMTPUTF8 (RFC 6531 §3.2).
  const [from = '', ...all] = [mail.from, ...mail.to].map((address) => quotedAddress(normalAddress(address)));
  // nodemailer keeps what the server offers to itself, and would send such an address in any case.
  const offers = (connection as unknown as { _supportedExtensions: string[] })._supportedExtensions;
  const fits = (address: string) => offers.includes('SMTPUTF8') || !/\P{ASCII}/u.test(from + address);
  // nodemailer notes refusals on the envelope. Its error leaves them out when the message then fails too.
  const envelope = { from, to: all.filter(fits), size: mail.raw.length, rejectedErrors: [] as SMTPError[] };
  const body = Readable.from(slicesOf(mail.raw, 64 * 1024), { objectMode: false });
  const socket = connection._socket || undefined;
  const usualMs = socket?.timeout ?? 0;
  body.once('end', () => socket?.setTimeout(END_OF_DATA_MS));
  return new Promise((resolve) => {
    connection.send(envelope, body, (error, info) => {
      socket?.setTimeout(usualMs);
      // Once MAIL is refused, the answers to the RCPT commands sent along with it mean nothing (RFC 2920 §3.1).
      const errors = error?.command === 'MAIL FROM' ? [] : envelope.rejectedErrors;
      const refused = new Map(errors.map(({ recipient, response }) => [recipient, response]));
      resolve({
        refusals: all.map((address) => (fits(address) ? refused.get(address) : NO_UTF8)),
        handedOver: body.readableEnded ? 'all' : body.readableDidRead ? 'part' : 'none',
        end: error ? { error } : { accepted: info?.response ?? '' },
      });
    });
  });
}

type Result = Omit<RecipientResult, 'address'>;

/** Servers may put off a refusal of the client or the sender until RCPT or the end of the message. */
const ABOUT_US = [
  // Closing down (RFC 5321 §3.8); sign-in or TLS is needed (RFC 4954 §6, RFC 3207 §4).
  /^(421|530|534|535|538)\b/,
  // A bad sender's address (RFC 3463 §3.2); Exchange's "may not send as" and "not signed in".
  /^\d{3}[ -][45]\.(1\.[78]|7\.57|7\.60)\b/,
  /(sender address|client host|helo command) rejected|sender verify failed|SendAsDenied/i,
  // The sender's quota, as opposed to a full mailbox.
  /(sending|relay|submission|daily message) ?(quota|limit|rate)/i,
];

/** RFC 1870 §6.1: the answer to MAIL can be about the size of this one message. */
const TOO_LARGE = /^552\b|^\d{3}[ -]5\.(3\.4|2\.3)\b/;

/** Says whom an exchange reached, and whether a failure lies with the mail or with the transport. */
function resultOf(to: string[], { refusals, handedOver, end }: Exchange): SendResult {
  if ('error' in end && isFault(end.error, handedOver)) return { fault: end.error.message };
  const rest: Result = 'error' in end ? failure(end.error, handedOver) : { status: 'sent', reply: end.accepted };
  return {
    recipients: to.map((address, index) => {
      const refusal = refusals[index];
      return { address, ...(refusal === undefined ? rest : refused(refusal)) };
    }),
  };
}

function isFault(error: SMTPError, handedOver: Exchange['handedOver']): boolean {
  if (isUnsendable(error)) return false;
  if (!isRefusal(error.response)) return handedOver === 'none';
  return isAboutUs(error.response) || (error.command === 'MAIL FROM' && !TOO_LARGE.test(error.response));
}

function failure(error: SMTPError, handedOver: Exchange['handedOver']): Result {
  if (isRefusal(error.response)) return refused(error.response);
  if (isUnsendable(error)) return { status: 'rejected', reply: error.message };
  // A server keeps nothing of a message whose end it did not see (RFC 5321 §4.1.1.4).
  return { status: handedOver === 'all' ? 'unknown' : 'deferred', reply: error.message };
}

/** "Too many recipients" is temporary, even when it comes as a 552 (RFC 5321 §4.5.3.1.10). */
const refused = (reply: string): Result => ({
  status: reply.startsWith('4') || /^552[ -]5\.5\.3\b/.test(reply) || isAboutUs(reply) ? 'deferred' : 'rejected',
  reply,
});

const isRefusal = (reply: string | undefined): reply is string => /^[45]\d\d\b/.test(reply ?? '');

/** nodemailer would not send the message, since it is above the server's size limit or has no usable address. */
const isUnsendable = ({ code, response }: SMTPError): boolean =>
  !response && (code === 'EMESSAGE' || code === 'EENVELOPE');

/** A reply may repeat the recipient's address, which must not be able to pause everyone's mail. */
function isAboutUs(reply: string): boolean {
  const words = reply.split(' ').filter((word) => !word.includes('@'));
  return ABOUT_US.some((pattern) => pattern.test(words.join(' ')));
}

type SignsIn = Pick<Logins, 'credentials' | 'forget'>;

/**
 * Opens a connection for each mail that is sent at the same time, and keeps them. nodemailer's own pool does not tell
 * whether a message was handed over before its connection was lost, nor who was refused when the message then failed.
 */
export class SmtpPool implements TransportDriver {
  readonly #server: SmtpServer;
  readonly #logins: SignsIn;
  readonly #idle = new Set<SMTPConnection>();

  constructor(server: SmtpServer, logins: SignsIn) {
    this.#server = server;
    this.#logins = logins;
  }

  async send(mail: Composed): Promise<SendResult> {
    try {
      const delivery = await this.#deliver(mail);
      return 'fault' in delivery ? { fault: this.#describe(delivery.fault) } : delivery;
    } catch (error) {
      return { fault: this.#describe(messageOf(error)), offline: true };
    }
  }

  async probe(): Promise<string | undefined> {
    try {
      hangUp(await this.#connect());
      return undefined;
    } catch (error) {
      return this.#describe(messageOf(error));
    }
  }

  /** The channel has already waited for mail in progress, so only idle connections are left. */
  async close(): Promise<void> {
    for (const connection of this.#idle) hangUp(connection);
  }

  async #deliver(mail: Composed): Promise<SendResult> {
    const [kept] = this.#idle;
    if (kept) {
      const { delivery, untouched } = await this.#use(kept, mail);
      // A kept connection may be stale, or have reached the server's limit. If no byte has left yet, a new one is
      // tried.
      if (!('fault' in delivery && untouched)) return delivery;
    }
    const fresh = await this.#connect();
    fresh.once('end', () => this.#idle.delete(fresh));
    return (await this.#use(fresh, mail)).delivery;
  }

  async #connect(): Promise<SMTPConnection> {
    const { options, login } = this.#server;
    if (!login) return connect(options);
    const credentials = await this.#logins.credentials(login);
    return connect(options, credentials).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'EAUTH') this.#logins.forget(login);
      throw new Error(withoutSecret(error.message, credentials));
    });
  }

  async #use(connection: SMTPConnection, mail: Composed): Promise<{ delivery: SendResult; untouched: boolean }> {
    this.#idle.delete(connection);
    const exchange = await transact(connection, mail);
    if ('accepted' in exchange.end && !connection.destroyed) this.#idle.add(connection);
    else hangUp(connection);
    return { delivery: resultOf(mail.to, exchange), untouched: exchange.handedOver === 'none' };
  }

  #describe(cause: string): string {
    const { host, port } = this.#server.options;
    return `${host}:${port}: ${cause}`;
  }
}

function hangUp(connection: SMTPConnection): void {
  connection.quit();
  connection.close();
}

/** A server may repeat what it was sent, so the secret is masked in each form that it travels in (RFC 4616 §2). */
function withoutSecret(words: string, login: Credentials): string {
  const secret = 'pass' in login ? login.pass : login.accessToken;
  const sent = [`\0${login.user}\0${secret}`, `user=${login.user}\x01auth=Bearer ${secret}\x01\x01`, secret];
  const forms = [...sent.map((text) => Buffer.from(text).toString('base64')), secret];
  return forms.reduce((text, form) => text.replaceAll(form, '***'), words);
}
