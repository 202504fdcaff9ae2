import { Readable } from 'node:stream';
import SMTPConnection, { type SMTPConnectionOptions, type SMTPError } from 'nodemailer/lib/smtp-connection';
import XOAuth2 from 'nodemailer/lib/xoauth2';
import { normalAddress } from '../../../model/address.ts';
import type { Credentials } from '../../login.ts';
import type { Composed } from '../compose/compose.ts';

/** The facts of one mail transaction (RFC 5321 §3.3). */
export interface Exchange {
  /** For each recipient, the answer to RCPT if it was a refusal. */
  refusals: (string | undefined)[];
  /** How much of the message was handed to the connection. */
  handedOver: 'none' | 'part' | 'all';
  end: { accepted: string } | { error: SMTPError };
}

const CHUNK_BYTES = 64 * 1024;

/** A connection that is ready for mail: greeted, secured and signed in. nodemailer turns Nagle's algorithm off. */
export function connect(options: SMTPConnectionOptions, login?: Credentials): Promise<SMTPConnection> {
  return new Promise((resolve, reject) => {
    const connection = new SMTPConnection(options);
    const settle = (error?: Error | null): void => {
      if (!error) return resolve(connection);
      reject(error);
      connection.close();
    };
    // This stays on: a later error ends the connection, and reaches the mail that was using it through `send`.
    connection.on('error', reject);
    connection.once('end', () => reject(new Error('Connection closed unexpectedly')));
    connection.connect((error) => {
      if (error || !login || !connection.allowsAuth) settle(error);
      else connection.login('pass' in login ? { ...login } : { user: login.user, oauth2: new XOAuth2(login) }, settle);
    });
  });
}

export function transact(connection: SMTPConnection, mail: Composed): Promise<Exchange> {
  // A domain in its ASCII form needs no SMTPUTF8 (RFC 6531 §3.2).
  const to = mail.to.map(normalAddress);
  // nodemailer notes refusals on the envelope. Its error leaves them out when the message then fails too.
  const envelope = { from: normalAddress(mail.from), to, size: mail.raw.length, rejectedErrors: [] as SMTPError[] };
  const body = Readable.from(chunks(mail.raw), { objectMode: false });
  return new Promise((resolve) => {
    connection.send(envelope, body, (error, info) => {
      // Once MAIL is refused, the answers to the RCPT commands sent along with it mean nothing (RFC 2920 §3.1).
      const errors = error?.command === 'MAIL FROM' ? [] : envelope.rejectedErrors;
      const refused = new Map(errors.map(({ recipient, response }) => [recipient, response]));
      resolve({
        refusals: to.map((address) => refused.get(address)),
        handedOver: body.readableEnded ? 'all' : body.readableDidRead ? 'part' : 'none',
        end: error ? { error } : { accepted: info?.response ?? '' },
      });
    });
  });
}

function* chunks(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}
