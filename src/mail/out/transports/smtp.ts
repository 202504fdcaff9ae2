import type SMTPConnection from 'nodemailer/lib/smtp-connection';
import type { Composed } from '../compose/compose.ts';
import { connect, transact } from './smtp-session.ts';
import { parseSmtpUrl, type SmtpServer } from './smtp-url.ts';
import { verdict } from './smtp-verdict.ts';
import type { Delivery, Transport } from './transport.ts';

const MAX_CONNECTIONS = 8;

/** Sends through the server at an smtp:// or smtps:// URL. Throws if the URL is not one. */
export const smtpTransport = (url: string): Transport => new SmtpPool(parseSmtpUrl(url));

/**
 * nodemailer's own pool does not tell whether a message was handed over before its connection was lost, nor who was
 * refused when the message then failed. So this one is built on its connections.
 */
class SmtpPool implements Transport {
  readonly #server: SmtpServer;
  readonly #idle = new Set<SMTPConnection>();
  readonly #waiting: { mail: Composed; settle(delivery: Delivery): void }[] = [];
  readonly #running = new Set<Promise<void>>();
  #closed = false;

  constructor(server: SmtpServer) {
    this.#server = server;
  }

  send(mail: Composed): Promise<Delivery> {
    return new Promise((settle) => {
      this.#waiting.push({ mail, settle });
      this.#startNext();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    while (this.#running.size) await Promise.all(this.#running);
    for (const connection of this.#idle) hangUp(connection);
  }

  #startNext(): void {
    const next = this.#running.size < MAX_CONNECTIONS && this.#waiting.shift();
    if (!next) return;
    const run = this.#deliver(next.mail)
      .catch((error: Error) => ({ fault: error.message }))
      .then((delivery) => {
        this.#running.delete(run);
        next.settle('fault' in delivery ? { fault: describeFault(this.#server, delivery.fault) } : delivery);
        this.#startNext();
      });
    this.#running.add(run);
  }

  async #deliver(mail: Composed): Promise<Delivery> {
    if (this.#closed) return { fault: 'The transport is closed' };
    const [kept] = this.#idle;
    if (kept) {
      const { delivery, untouched } = await this.#use(kept, mail);
      // A kept connection may have gone stale or had its fill of mail. No byte of the message has left yet.
      if (!('fault' in delivery && untouched)) return delivery;
    }
    const fresh = await connect(this.#server);
    fresh.once('end', () => this.#idle.delete(fresh));
    return (await this.#use(fresh, mail)).delivery;
  }

  async #use(connection: SMTPConnection, mail: Composed): Promise<{ delivery: Delivery; untouched: boolean }> {
    this.#idle.delete(connection);
    const exchange = await transact(connection, mail);
    if ('accepted' in exchange.end && !connection.destroyed) this.#idle.add(connection);
    else hangUp(connection);
    return { delivery: verdict(mail.to, exchange), untouched: exchange.handedOver === 'none' };
  }
}

function hangUp(connection: SMTPConnection): void {
  connection.quit();
  connection.close();
}

/** A server may repeat what it was sent, so the password is masked in each form that it travels in (RFC 4616 §2). */
function describeFault({ options, login }: SmtpServer, cause: string): string {
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  const secrets = login ? [base64(`\0${login.user}\0${login.pass}`), base64(login.pass), login.pass] : [];
  const masked = secrets.reduce((text, secret) => text.replaceAll(secret, '***'), cause);
  return `${options.host}:${options.port}: ${masked}`;
}
