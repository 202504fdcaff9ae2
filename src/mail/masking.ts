import type { Filter } from '../runtime/bytes.ts';

/** The body of a MIME part that may be in base64 (RFC 2045 §6.8). */
const BASE64_BODY = /(?<=\n\r?\n)[A-Za-z0-9+/]{36}[A-Za-z0-9+/\r\n]*/g;
const MORE_BASE64 = /^[A-Za-z0-9+/\r\n]*/;
/** Each level of enclosed mail may add one of base64. */
const MAX_LEVELS = 4;
/** Twice the room that a token can take: wrapped after each character, in UTF-16, under every level of base64. */
const OVERLAP_BYTES = 12_000;
/** Eight digits are six bytes, so a cut between such groups splits neither a byte nor a UTF-16 unit. */
const GROUP_DIGITS = 8;

/** For each level of base64 that runs on into the next window, where in that window it goes on. */
type Resumption = number[];

interface Run {
  start: number;
  text: string;
}

function base64In(text: string, resumesAt: number | undefined): Run[] {
  const resumed =
    resumesAt === undefined ? [] : [{ start: resumesAt, text: MORE_BASE64.exec(text.slice(resumesAt))?.[0] ?? '' }];
  const end = resumed[0] ? resumed[0].start + resumed[0].text.length : 0;
  const found = Array.from(text.matchAll(BASE64_BODY), (match) => ({ start: match.index, text: match[0] }));
  return [...resumed, ...found.filter(({ start }) => start >= end)];
}

/** The first place from `offset` on that follows whole groups, and how many bytes those hold. */
function cutIn(base64: string, offset: number): { offset: number; bytes: number } | undefined {
  let digits = base64.slice(0, offset).replace(/[\r\n]/g, '').length;
  for (; offset < base64.length; offset++) {
    if (digits % GROUP_DIGITS === 0) return { offset, bytes: (digits / 4) * 3 };
    if (base64[offset] !== '\r' && base64[offset] !== '\n') digits++;
  }
  return undefined;
}

/** Masks bytes of any length, through windows that overlap. All but what is masked stays as it is, byte for byte. */
export class Masking implements Filter {
  readonly #mask: (text: string) => string;
  #held: Buffer = Buffer.alloc(0);
  #resumption: Resumption = [];
  #changes = 0;

  /** `mask` must keep the length of its text. */
  constructor(mask: (text: string) => string) {
    this.#mask = mask;
  }

  push(chunk: Buffer): Buffer {
    const window = Buffer.concat([this.#held, chunk]);
    const next = window.length < 2 * OVERLAP_BYTES ? 0 : window.length - OVERLAP_BYTES - (window.length % 2);
    if (next) this.#resumption = this.#maskWindow(window, this.#resumption, next, MAX_LEVELS);
    this.#held = window.subarray(next);
    return window.subarray(0, next);
  }

  end(): Buffer {
    this.#maskWindow(this.#held, this.#resumption, Infinity, MAX_LEVELS);
    return this.#held;
  }

  /** It works in place. The window after this one starts at `next`. */
  #maskWindow(bytes: Buffer, [resumesAt, ...deeper]: Resumption, next: number, levels: number): Resumption {
    // Outlook's .msg files hold their headers in UTF-16.
    if (bytes.includes(0)) this.#maskAs('utf16le', bytes);
    const text = this.#maskAs('latin1', bytes);
    let resumption: Resumption | undefined;
    for (const { start, text: base64 } of levels ? base64In(text, resumesAt) : []) {
      const cut = resumption ? undefined : cutIn(base64, Math.max(0, next - start));
      // The filling keeps every bit of a last group that the window has cut short.
      const decoded = Buffer.from(`${base64}AAA`, 'base64');
      const changes = this.#changes;
      const inner = this.#maskWindow(decoded, start === resumesAt ? deeper : [], cut?.bytes ?? Infinity, levels - 1);
      if (cut) resumption = [start + cut.offset - next, ...inner];
      if (this.#changes === changes) continue;
      const digits = decoded.toString('base64');
      let end = 0;
      const inSameLines = base64.replace(/[^\r\n]+/g, ({ length }) => digits.slice(end, (end += length)));
      bytes.write(inSameLines, start, 'latin1');
    }
    return resumption ?? [];
  }

  #maskAs(encoding: 'latin1' | 'utf16le', bytes: Buffer): string {
    const text = bytes.toString(encoding);
    const masked = this.#mask(text);
    if (masked === text) return text;
    this.#changes++;
    bytes.write(masked, encoding);
    return masked;
  }
}
