import type { Delivery } from '../mail/out/transports/transport.ts';
import type { MailParts } from '../mail/parts.ts';
import type { OutboxMessage } from '../store/outbox.ts';

/** Posts the outbox's webhook calls. */
export class Webhooks {
  /** `privateNetworks`: the private addresses and ranges that an endpoint may be in. */
  constructor(_parts: MailParts, _privateNetworks: string[]) {}

  /** Never throws. */
  async deliver(_message: OutboxMessage): Promise<Delivery> {
    return { recipients: [] };
  }

  async close(): Promise<void> {}
}
