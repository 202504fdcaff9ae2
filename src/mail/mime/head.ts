import { isUtf8 } from 'node:buffer';
import { Headers } from '@zone-eu/mailsplit';
import iconv from 'iconv-lite';

/** No real header block comes near this. What lies beyond it is not read as headers. */
const MAX_HEAD_BYTES = 256 * 1024;
const MAX_MAIN_FIELDS = 200;
const MAX_MAIN_FIELD_BYTES = 2000;

export interface Field {
  /** In lower case. */
  name: string;
  /** The field as it arrived, with one character for each byte, and without the last line break. */
  line: string;
}

/** The header block of a message, or of a part. Unlike mailparser's, it shows every field, repeated or not. */
export class Head {
  readonly fields: Field[];
  readonly bodyStart: number;
  /** False where the block is too long to read whole. */
  readonly complete: boolean;

  constructor(raw: Buffer) {
    const start = raw.subarray(0, MAX_HEAD_BYTES);
    const end = endOfHead(start);
    this.bodyStart = end ?? start.length;
    this.complete = end !== undefined || start.length === raw.length;
    this.fields = new Headers(start.subarray(0, this.bodyStart))
      .getList()
      .map(({ key, line }) => ({ name: key, line }));
  }

  /** The values of the fields with this name, from the top. */
  all(name: string): string[] {
    return this.fields.filter((field) => field.name === name).map(valueOf);
  }

  has(name: string): boolean {
    return this.fields.some((field) => field.name === name);
  }

  /**
   * Like `all`, but without repeats that may have been added to signed mail on its way. DKIM signs from the bottom up
   * (RFC 6376 §5.4.2), so in signed mail only the last field counts.
   */
  authored(name: string): string[] {
    return this.all(name).slice(this.has('dkim-signature') ? -1 : 0);
  }

  /** The value to use. Where an unsigned field repeats, that is the first, as mail clients show it. */
  get(name: string): string | undefined {
    return this.authored(name)[0];
  }

  /** The value of a field that occurs exactly once. */
  only(name: string): string | undefined {
    const values = this.all(name);
    return values.length === 1 ? values[0] : undefined;
  }
}

/** RFC 5322 §3.6.8 and §4.5. Where lines end in CR alone, all that follows would pass for one field. */
export const isWellFormed = ({ line }: Field): boolean => /^[!-9;-~]+[ \t]*:/.test(line) && !/\r[!-~]/.test(line);

/**
 * A field's value, unfolded (RFC 5322 §2.2.3) and read as UTF-8 (RFC 6532), or else as Windows-1252. No charset that
 * the sender names is used, since some would turn one address into another. Encoded words stay encoded.
 */
export function valueOf({ line }: Field): string {
  const bytes = Buffer.from(line.slice(line.indexOf(':') + 1).replace(/[\r\n]/g, ''), 'latin1');
  return (isUtf8(bytes) ? bytes.toString() : iconv.decode(bytes, 'windows-1252')).trim();
}

/** Makes a message of only the first short header fields, which is always quick to parse. */
export function mainHeadersOf(raw: Buffer): Buffer {
  const lines = new Head(raw).fields.map(({ line }) => line).filter(({ length }) => length <= MAX_MAIN_FIELD_BYTES);
  return Buffer.from(`${lines.slice(0, MAX_MAIN_FIELDS).join('\r\n')}\r\n\r\n`, 'latin1');
}

function endOfHead(bytes: Buffer): number | undefined {
  for (let start = 0, end; (end = bytes.indexOf('\n', start)) >= 0; start = end + 1) {
    if (end === start || (end === start + 1 && bytes[start] === 0x0d)) return end + 1;
  }
  return undefined;
}
