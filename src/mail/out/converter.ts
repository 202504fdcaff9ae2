import { LRUCache } from 'lru-cache';
import type { Attachment } from '../../model/attachment.ts';
import { recipientsOf, type Notice } from '../../model/letter.ts';
import type { Limits } from '../../model/limits.ts';
import { Refusal } from '../../model/problem.ts';
import type { Clock } from '../../runtime/clock.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import { Bodies, readBody } from '../../store/bodies.ts';
import type { Claimed } from '../../store/claims.ts';
import { AlreadyDone, type Writes } from '../../store/commit.ts';
import type { OutboxMessage } from '../../store/outbox/outbox.ts';
import type { Db } from '../../store/sql.ts';
import { describeFailure, reportFailure } from './delivery-status.ts';

export interface ConverterDeps {
  db: Db;
  clock: Clock;
  sinks: Sinks;
  limits: Limits;
  office: {
    takes(file: Attachment): boolean;
    convert(file: Attachment & { bytes: Buffer }, to: 'pdf'): Promise<Buffer>;
  };
}

const BUSY_MS = 5000;

/** Converts office attachments once and stores the result, so that every attempt sends the same message. */
export class Converter {
  readonly #deps: ConverterDeps;
  /** A set often has the same document in each of its messages. */
  readonly #cache = new LRUCache<string, Buffer, Attachment>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ length }) => length || 1,
    ttl: 60_000,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: file }) =>
      this.#deps.office.convert({ ...file, bytes: await readBody(this.#deps.db, file.hash) }, 'pdf'),
  });

  constructor(deps: ConverterDeps) {
    this.#deps = deps;
  }

  async convert(message: Claimed<OutboxMessage>): Promise<void> {
    const record = await this.#outcomeOf(message);
    await this.#deps.sinks.write(record).catch((error: unknown) => {
      // Someone has held or cancelled the message meanwhile.
      if (!(error instanceof AlreadyDone)) throw error;
    });
  }

  async #outcomeOf(message: Claimed<OutboxMessage>): Promise<(writes: Writes) => void> {
    const { clock, limits } = this.#deps;
    const { id, claim, attempts, extras } = message;
    const row = { id, claim, attempts, triedAt: null };
    const after = (ms: number) => new Date(clock() + ms).toISOString();
    try {
      const [original, bodies] = [message.letter as Notice, new Bodies()];
      const attachments = await this.#withPdfs(original.attachments ?? [], extras?.pdf === 'add', bodies);
      if (attachments.reduce((sum, { size }) => sum + size, 0) > limits.messageBytes) {
        throw new Refusal('too_large', `With the PDFs, the attachments are larger than ${limits.messageBytes} bytes.`);
      }
      return (writes) => {
        writes.addBodies(bodies);
        for (const hash of bodies.keys()) writes.add('itemBodies', { itemId: id, hash });
        const letter = { ...original, attachments };
        writes.add('deliveries', { ...row, status: 'queued', dueAt: after(0), lane: 'notice', letter });
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.problem.code === 'overloaded') {
        return (writes) => writes.add('deliveries', { ...row, status: 'queued', dueAt: after(BUSY_MS) });
      }
      const reply = `It was not sent, since it could not be converted to PDF: ${error.problem.detail}`;
      const recipients = recipientsOf(message.letter).map((address) => ({
        address,
        status: 'rejected' as const,
        reply,
      }));
      const failed = { ...message, attempts: [...attempts, { at: after(0), recipients }] };
      return (writes) => {
        writes.add('deliveries', { ...row, status: 'failed', attempts: failed.attempts, dueAt: null });
        reportFailure(writes, failed, describeFailure(failed, 'could not be delivered'), clock());
      };
    }
  }

  async #withPdfs(files: Attachment[], keepsOriginals: boolean, bodies: Bodies): Promise<Attachment[]> {
    const taken = new Set(files.map(({ filename }) => filename.toLowerCase()));
    const result: Attachment[] = [];
    for (const file of files) {
      const isOffice = this.#deps.office.takes(file);
      if (keepsOriginals || !isOffice) result.push(file);
      if (!isOffice) continue;
      const pdf = await this.#cache.forceFetch(`${file.hash} ${file.filename}`, { context: file });
      const usual = `${file.filename.replace(/\.[^.]*$/, '')}.pdf`;
      const filename = taken.has(usual.toLowerCase()) ? `${file.filename}.pdf` : usual;
      taken.add(filename.toLowerCase());
      result.push({ filename, contentType: 'application/pdf', size: pdf.length, hash: bodies.add(pdf) });
    }
    return result;
  }
}
