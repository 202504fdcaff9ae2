import type { Filter } from '../../runtime/bytes.ts';

// mailparser's decoders hold a whole quoted-printable part in memory, and drop base64 that follows padding.

const NOTHING = Buffer.alloc(0);
/** RFC 5322 §2.1.1. */
const LONGEST_LINE = 998;

/** RFC 2045 §6.8. Some software pads each line, or joins pieces that it has encoded apart. */
class Base64 implements Filter {
  #held = '';

  push(chunk: Buffer): Buffer {
    const padded = (this.#held + chunk.toString('latin1').replace(/[^A-Za-z0-9+/=]+/g, '')).split(/=+/);
    const open = padded.pop() ?? '';
    const whole = open.length - (open.length % 4);
    this.#held = open.slice(whole);
    const last = Buffer.from(open.slice(0, whole), 'base64');
    return padded.length ? Buffer.concat([...padded.map((digits) => Buffer.from(digits, 'base64')), last]) : last;
  }

  end(): Buffer {
    return Buffer.from(this.#held, 'base64');
  }
}

/** An escaped byte, a soft line break, or the white space that a line may have gained on its way. */
const QUOTED = /=([0-9a-f]{2})|=[ \t]*\r?\n|(?<![ \t])[ \t]+(?=\r?\n)/gi;

function unquoted(text: string): Buffer {
  const plain = text.replace(QUOTED, (_all, hex?: string) => (hex ? String.fromCharCode(parseInt(hex, 16)) : ''));
  return Buffer.from(plain, 'latin1');
}

/** RFC 2045 §6.7. */
class QuotedPrintable implements Filter {
  #held = '';

  push(chunk: Buffer): Buffer {
    const text = this.#held + chunk.toString('latin1');
    let cut = text.lastIndexOf('\n') + 1;
    if (text.length - cut > 2 * LONGEST_LINE) {
      cut = text.length - LONGEST_LINE;
      if (text[cut - 1] === '=') cut -= 1;
      else if (text[cut - 2] === '=') cut -= 2;
    }
    this.#held = text.slice(cut);
    return unquoted(text.slice(0, cut));
  }

  end(): Buffer {
    return unquoted(this.#held.replace(/=?[ \t]*$/, ''));
  }
}

/** Undoes a Content-Transfer-Encoding, given in lower case. One that is not known is left as it is. */
export function decoderFor(encoding: string): Filter {
  if (encoding === 'base64') return new Base64();
  return encoding === 'quoted-printable' ? new QuotedPrintable() : { push: (chunk) => chunk, end: () => NOTHING };
}
