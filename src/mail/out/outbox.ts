import { storableText } from '../../model/json.ts';
import { messageOf } from '../../model/problem.ts';
import { addTrouble } from '../../sinks/recorder.ts';
import { withClaimed, type Claimed } from '../../store/claims.ts';
import { isUnavailable } from '../../store/database/errors.ts';
import { closeIncident } from '../../store/incidents.ts';
import { OUTBOX, responsesSince, type AnyOutgoing, type OutboxMessage } from '../../store/outbox.ts';
import type { MailParts } from '../parts.ts';
import { composeStored } from './compose-stored.ts';
import { recipientsLeft, reportFailure, whyFailed } from './fate.ts';
import { overtakenAmong } from './overtaken.ts';
import type { Delivery, Transport } from './transports/transport.ts';

type Message = Claimed<OutboxMessage>;

const MAIL_AT_ONCE = 64;
/** Each is in memory whole while it is sent. */
const SENDING_AT_ONCE = 8;
const HOUR_MS = 3600_000;
const RESPONSES_PER_HOUR = 30;
/** After a fault of the transport, the pause doubles from the first to the second. */
const PAUSE_MS = { first: 1000, longest: 20_000 };

export interface OutboxSetup {
  transport: Transport;
  webhooks: { deliver(message: AnyOutgoing): Promise<Delivery> };
  /** The waits between attempts. */
  retryMs: number[];
  /** What becomes of a message that may or may not have arrived. */
  whenUnknown: 'resend' | 'hold';
}

/** Sends what is due. The attempt is on record before it starts, so delivery is at least once. */
export class Outbox {
  readonly #parts: MailParts;
  readonly #transport: Transport;
  /** The waits between attempts. */
  readonly #retryMs: number[];
  #pause: { until: number; ms: number } | undefined;
  /** The senders whose mail has gone since their last fault, so that no incident about them can be open. */
  readonly #working = new Set<string>();

  constructor(parts: MailParts, { transport, retryMs }: OutboxSetup) {
    this.#parts = parts;
    this.#transport = transport;
    this.#retryMs = retryMs;
  }

  /** It says whether anything was due. */
  async work(): Promise<boolean> {
    if (this.#pause && this.#parts.clock() < this.#pause.until) return false;
    return withClaimed(this.#parts, OUTBOX, MAIL_AT_ONCE, async (claimed) => {
      const settling: Promise<unknown>[] = [];
      const waiting = (await this.#withinCap(await this.#stillWanted(claimed), settling)).values();
      // A fault may be that of one sender alone, whom the relay does not allow.
      const faults = new Map<string, Delivery>();
      let anyTaken = false;
      const sendInTurn = async () => {
        for (const message of waiting) {
          const delivery = faults.get(message.sender) ?? (await this.#deliver(message));
          if ('fault' in delivery) faults.set(message.sender, delivery);
          else anyTaken = true;
          settling.push(this.#settle(message, delivery).catch((error: unknown) => this.#unsettled(message, error)));
        }
      };
      await Promise.all(Array.from({ length: SENDING_AT_ONCE }, sendInTurn));
      this.#pause = faults.size > 0 && !anyTaken ? this.#nextPause() : undefined;
      await Promise.all(settling);
    });
  }

  async close(): Promise<void> {}

  /** Cancels request mail that events have overtaken, and gives the rest. */
  async #stillWanted(messages: Message[]): Promise<Message[]> {
    const overtaken = await overtakenAmong(this.#parts, messages);
    if (overtaken.size === 0) return messages;
    await this.#parts.sinks.write((writes) => {
      for (const { id, claim, attempts } of messages.filter((message) => overtaken.has(message.id))) {
        const made = attempts.slice(0, -1);
        writes.add('deliveries', { id, claim, status: 'cancelled', attempts: made, triedAt: null, dueAt: null });
      }
    });
    return messages.filter(({ id }) => !overtaken.has(id));
  }

  /** Puts off responses to anyone who has had their fill for the hour, as a robot that answers everything would. */
  async #withinCap(messages: Message[], settling: Promise<unknown>[]): Promise<Message[]> {
    const now = this.#parts.clock();
    const correspondents = messages.flatMap(({ letter }) => letter.respondsTo ?? []);
    const sent = await responsesSince(this.#parts.db, correspondents, new Date(now - HOUR_MS));
    return messages.filter((message) => {
      const { respondsTo } = message.letter;
      if (!respondsTo) return true;
      const times = sent.get(respondsTo) ?? [];
      const oldest = times.at(-RESPONSES_PER_HOUR);
      if (oldest === undefined) return sent.set(respondsTo, [...times, now]);
      settling.push(
        this.#putBack(message, oldest + HOUR_MS).catch((error: unknown) => this.#unsettled(message, error)),
      );
      return false;
    });
  }

  async #deliver(message: Message): Promise<Delivery> {
    const to = recipientsLeft(message);
    // Attempts that a crash cut short count too, or a message that ends the process would do so for ever.
    if (to.length === 0 || this.#attemptsLeft(message) < 0) return { recipients: [] };
    try {
      return await this.#transport.send({ ...(await composeStored(this.#parts, message)), to });
    } catch (error) {
      const reply = `The message could not be put together: ${messageOf(error).slice(-200)}`;
      if (isUnavailable(error)) return { fault: reply };
      return { recipients: to.map((address) => ({ address, status: 'deferred', reply })) };
    }
  }

  #attemptsLeft({ attempts, cycleStart }: Message): number {
    return this.#retryMs.length + 1 - (attempts.length - cycleStart);
  }

  async #settle(claimed: Message, delivery: Delivery): Promise<void> {
    const { sinks, clock } = this.#parts;
    if ('fault' in delivery) return this.#putBack(claimed, this.#nextPause().until, this.#words(delivery.fault));
    if ('busyMs' in delivery) return this.#putBack(claimed, clock() + delivery.busyMs);
    const [{ id, claim, itemId, sender }, now] = [claimed, clock()];
    const triedAt = new Date(now).toISOString();
    const recipients = delivery.recipients.map((fate) => ({ ...fate, reply: this.#words(fate.reply) }));
    const attempts = claimed.attempts.with(-1, { at: claimed.attempts.at(-1)?.at ?? triedAt, recipients });
    const message = { ...claimed, attempts };

    const wait = recipientsLeft(message).length ? this.#retryMs[attempts.length - message.cycleStart - 1] : undefined;
    const dueAt = wait === undefined ? null : new Date(now + wait).toISOString();
    const reason = dueAt ? undefined : whyFailed(message);
    const status = dueAt ? 'queued' : reason ? 'failed' : 'sent';
    await sinks.submit({
      events: reason && itemId ? [{ event: { type: 'undelivered', itemId, reason } }] : [],
      alongside(writes) {
        writes.add('deliveries', { id, claim, status, attempts, triedAt, dueAt });
        if (reason) reportFailure(writes, message, reason, now);
      },
    });
    if (this.#working.has(sender)) return;
    this.#working.add(sender);
    await closeIncident(this.#parts.db, { cause: `transport ${sender}` }, 'retried');
  }

  /** Takes back the attempt that was put on record, since it did not happen. */
  #putBack({ id, claim, attempts, sender, folder, letter }: Message, until: number, fault?: string): Promise<void> {
    const dueAt = new Date(until).toISOString();
    if (fault) this.#working.delete(sender);
    return this.#parts.sinks.write((writes) => {
      writes.add('deliveries', { id, claim, status: 'queued', attempts: attempts.slice(0, -1), triedAt: null, dueAt });
      if (!fault || letter.kind === 'alert') return;
      const detail = `Mail from ${sender} is waiting, and will be sent once this is put right: ${fault}`;
      const trouble = { kind: 'transport', cause: `transport ${sender}`, itemId: null, folder, detail } as const;
      addTrouble(writes, { ...trouble, remedy: { transport: true } }, this.#parts.clock());
    });
  }

  #nextPause(): { until: number; ms: number } {
    const ms = Math.min(this.#pause ? this.#pause.ms * 2 : PAUSE_MS.first, PAUSE_MS.longest);
    return { until: this.#parts.clock() + ms, ms };
  }

  /** A server's reply may repeat the Message-ID or the Reply-To. */
  #words(reply: string): string {
    return storableText(this.#parts.tokens.mask(reply));
  }

  #unsettled({ id }: Message, error: unknown): void {
    this.#parts.log.warn(
      { outboxId: id, err: error },
      'the fate of a message was not stored, so it will be sent again',
    );
  }
}
