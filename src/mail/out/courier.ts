import { messageOf } from '../../model/problem.ts';
import { isUnavailable } from '../../store/database/errors.ts';
import { partsOfLane } from '../../store/outbox/lanes.ts';
import type { AnyOutgoing } from '../../store/outbox/outbox.ts';
import type { MailParts } from '../parts.ts';
import { attachmentsOf, composeStored, contentOf } from './compose-stored.ts';
import type { Begun } from './settler.ts';
import type { Delivery, Transport } from './transports/transport.ts';

export interface Carriers {
  transport: Transport;
  webhooks: { deliver(message: AnyOutgoing): Promise<Delivery> };
}

interface Carried {
  delivery: Delivery;
  /** The mail as it was handed over. */
  raw?: Buffer;
  /** It is a digest of notices that have all been erased. */
  isWithdrawn?: boolean;
}

/** Mail is in memory whole while it is sent, so only a few large ones go at once. Request mail has a share of its own. */
const LARGE = { bytes: 2 ** 20, atOnce: 4 };
/** Large mail waits for memory as it would for a transport of this name, which no real one can have. */
const MEMORY = '(memory)';

/** Composes a message and hands it over. It never throws. */
export class Courier {
  readonly #parts: MailParts;
  readonly #carriers: Carriers;
  readonly #large = { urgent: 0, other: 0 };

  constructor(parts: MailParts, carriers: Carriers) {
    this.#parts = parts;
    this.#carriers = carriers;
  }

  async deliver(message: Begun, to: string[], onRoom: (name: string) => void): Promise<Carried> {
    const { letter: stored, folder, lane } = message;
    const urgent = partsOfLane(lane).home === 'urgent';
    const share = urgent ? 'urgent' : 'other';
    let isLarge = false;
    try {
      if (stored.kind === 'webhook') return { delivery: await this.#carriers.webhooks.deliver(message) };
      const mail = { ...message, letter: stored };
      const letter = await contentOf(this.#parts.db, mail, message.sheet);
      if (!letter) return { delivery: { recipients: [] }, isWithdrawn: true };
      if (attachmentsOf(letter).reduce((sum, { size }) => sum + size, 0) > LARGE.bytes) {
        if (this.#large[share] >= LARGE.atOnce) return { delivery: { busyMs: 1000, transport: MEMORY } };
        this.#large[share]++;
        isLarge = true;
      }
      const { from, raw } = await composeStored(this.#parts, mail, letter);
      const delivery = await this.#carriers.transport.send({ from, to, raw, folder, urgent });
      // Only filing needs the bytes, and a fate may wait a while to be recorded.
      return { delivery, raw: message.extras?.fileIn ? raw : undefined };
    } catch (error) {
      if (isUnavailable(error)) return { delivery: { busyMs: 1000, transport: MEMORY } };
      const reply = `The message could not be put together: ${messageOf(error).slice(-200)}`;
      return { delivery: { recipients: to.map((address) => ({ address, status: 'deferred', reply })) } };
    } finally {
      if (isLarge) {
        this.#large[share]--;
        onRoom(MEMORY);
      }
    }
  }
}
