import { addressesIn } from '../../mime/fields.ts';
import { Head, valueOf } from '../../mime/head.ts';
import { decodeWords } from '../../mime/parts.ts';

/** Of the fields with one name, no more than this is read: routing runs on the server's own thread. */
const MAX_CHARACTERS = 16_000;
const MAX_FIELDS = 50;
const MAX_ADDRESSES = 200;
const START_BYTES = 64 * 1024;

/** Where mail hosts note the envelope recipient. The first is that of RFC 9228. */
const DELIVERY_FIELDS = ['delivered-to', 'x-original-to', 'envelope-to', 'x-envelope-to', 'x-delivered-to'];

/** As much of a message as routing looks at. Names of fields are in lower case. */
export class Heading {
  readonly #raw: Buffer;
  readonly #head: Head;
  readonly #lines = new Map<string, string[]>();

  constructor(raw: Buffer) {
    this.#raw = raw;
    this.#head = new Head(raw);
    for (const field of this.#head.fields) {
      const values = this.#lines.get(field.name) ?? [];
      const room = values.reduce((left, { length }) => left - length, MAX_CHARACTERS);
      if (room > 0 && values.length < MAX_FIELDS)
        this.#lines.set(field.name, [...values, valueOf(field).slice(0, room)]);
    }
  }

  values(name: string): string[] {
    return this.#lines.get(name) ?? [];
  }

  decoded(name: string): Promise<string[]> {
    return Promise.all(this.values(name).map(decodeWords));
  }

  addresses(...names: string[]): string[] {
    return addressesIn(names.flatMap((name) => this.values(name))).slice(0, MAX_ADDRESSES);
  }

  /** What stands in for the envelope recipients of mail that has none. */
  recipients(): string[] {
    return [...new Set([...this.deliveredTo(), ...this.addresses('to', 'cc')])];
  }

  deliveredTo(): string[] {
    return this.addresses(...DELIVERY_FIELDS);
  }

  /** The start of the body, undecoded. */
  start(): string {
    return this.#raw.toString('latin1', this.#head.bodyStart, this.#head.bodyStart + START_BYTES);
  }
}
