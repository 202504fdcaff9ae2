import { messageOf, StartError } from '../../../model/problem.ts';
import type { MailParts } from '../../parts.ts';
import { maildirTransport } from './maildir.ts';
import { smtpTransport } from './smtp.ts';
import type { Delivery, Parcel, Transport } from './transport.ts';

export interface TransportSettings {
  /** Undefined: local mode. */
  smtpUrl: string | undefined;
  dataDir: string;
  /** Where mail lands in local mode. */
  maildir: string;
  /** The program that a sendmail transport runs. */
  sendmail: string;
}

/** All transports as one. */
export class Transports implements Transport {
  readonly #standard: Transport;

  constructor(_parts: MailParts, { smtpUrl, maildir }: TransportSettings) {
    try {
      this.#standard = smtpUrl ? smtpTransport(smtpUrl) : maildirTransport(maildir);
    } catch (error) {
      throw new StartError(`BUCKSLIP_SMTP_URL: ${messageOf(error)}`);
    }
  }

  send(mail: Parcel): Promise<Delivery> {
    return this.#standard.send(mail);
  }

  close(): Promise<void> {
    return this.#standard.close();
  }
}
