import type SMTPConnection from 'nodemailer/lib/smtp-connection';
import { messageOf } from '../../../model/problem.ts';
import type { Credentials, Logins } from '../../login.ts';
import type { Composed } from '../compose/compose.ts';
import type { SmtpServer } from './smtp-server.ts';
import { connect, transact } from './smtp-session.ts';
import { verdict } from './smtp-verdict.ts';
import type { Carrier, Delivery } from './transport.ts';

type SignsIn = Pick<Logins, 'credentials' | 'forget'>;

/**
 * Has a connection for each mail that it is given at once, and keeps them. nodemailer's own pool does not tell whether
 * a message was handed over before its connection was lost, nor who was refused when the message then failed.
 */
export class SmtpPool implements Carrier {
  readonly #server: SmtpServer;
  readonly #logins: SignsIn;
  readonly #idle = new Set<SMTPConnection>();

  constructor(server: SmtpServer, logins: SignsIn) {
    this.#server = server;
    this.#logins = logins;
  }

  async send(mail: Composed): Promise<Delivery> {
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

  /** Its channel has waited for the mail. */
  async close(): Promise<void> {
    for (const connection of this.#idle) hangUp(connection);
  }

  async #deliver(mail: Composed): Promise<Delivery> {
    const [kept] = this.#idle;
    if (kept) {
      const { delivery, untouched } = await this.#use(kept, mail);
      // A kept connection may have gone stale or had its fill of mail. No byte of the message has left yet.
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

  async #use(connection: SMTPConnection, mail: Composed): Promise<{ delivery: Delivery; untouched: boolean }> {
    this.#idle.delete(connection);
    const exchange = await transact(connection, mail);
    if ('accepted' in exchange.end && !connection.destroyed) this.#idle.add(connection);
    else hangUp(connection);
    return { delivery: verdict(mail.to, exchange), untouched: exchange.handedOver === 'none' };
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
