// Reads and writes mbox files (RFC 4155), in the variant called mboxrd.
import type { FileHandle } from 'node:fs/promises';
import { Refusal } from '../model/problem.ts';

/** Where a message lies in the file, from its "From " line on. */
export interface Span {
  start: number;
  end: number;
}

const SEPARATOR = '\nFrom ';
const CHUNK_BYTES = 2 ** 20;
/** This is enough to tell whether a line that begins with "From " starts a message. */
export const OPENING_BYTES = 1024;

const DATED = /^From .* (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:[A-Z][a-z]{2} +\d+|\d+ [A-Z][a-z]{2} \d{4}) +\d+:\d\d/;
/** A sentence can contain a day and a time too, but it does not end in a year or come just before a header. */
const ENDS_AS_SEPARATOR = /^.*(?: [+-]?\d{4}\s*\n|\r?\n[\w-]+:)/;
const FIRST_HEADERS = [
  'return-path|received|delivered-to|envelope-to|authentication-results|dkim-signature|(?:x|arc|content)-[\\w-]+',
  'from|sender|reply-to|to|cc|date|subject|message-id|in-reply-to|references|mime-version',
];
const BEFORE_HEADER = new RegExp(`^From .*\\r?\\n(?:${FIRST_HEADERS.join('|')}):`, 'i');
/** A byte order mark and empty lines, which an editor may have put first. */
const PADDING = /^(?:\xef\xbb\xbf)?[\r\n]*/;

/** RFC 4155 §2 says that only separators begin with "From ", but not every program quotes such lines in a body. */
const opensMessage = (text: string): boolean =>
  DATED.test(text) ? ENDS_AS_SEPARATOR.test(text) : BEFORE_HEADER.test(text);

export const isMbox = (opening: Buffer): boolean => opensMessage(opening.toString('latin1').replace(PADDING, ''));

export const lineEndFault = (mail: Buffer): string | undefined =>
  !mail.includes('\n') && mail.includes('\r') ? 'Its lines end in CR. Convert that to LF.' : undefined;

export async function readSpan(file: FileHandle, { start, end }: Span): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
  return buffer.subarray(0, bytesRead);
}

export async function* spansIn(file: FileHandle): AsyncGenerator<Span> {
  const { size } = await file.stat();
  if (size === 0) return;
  const opening = await readSpan(file, { start: 0, end: OPENING_BYTES });
  if (!isMbox(opening)) {
    const fault = 'The file is no mbox: it does not begin with a "From " line and a header.';
    throw new Refusal('bad_request', lineEndFault(opening) ?? fault);
  }
  let start = opening.indexOf('From ');
  for (let offset = start; offset < size; offset += CHUNK_BYTES) {
    const chunk = await readSpan(file, { start: offset, end: Math.min(size, offset + CHUNK_BYTES + OPENING_BYTES) });
    for (let found = -1; (found = chunk.indexOf(SEPARATOR, found + 1)) >= 0 && found < CHUNK_BYTES;) {
      if (!opensMessage(chunk.toString('latin1', found + 1, found + OPENING_BYTES))) continue;
      const end = offset + found + 1;
      yield { start, end };
      start = end;
    }
  }
  yield { start, end: size };
}

/**
 * Returns the message without its "From " line and final empty line, and with one ">" taken off each quoted "From ".
 */
export function messageIn(span: Buffer): Buffer {
  const text = span.toString('latin1', span.indexOf('\n') + 1 || span.length).replace(/(?<=\n)\r?\n$/, '');
  return Buffer.from(text.replace(/(?<=\n)>(?=>*From )/g, ''), 'latin1');
}

/** Matches the last line of a chunk if the next chunk could complete it to a "From " line that needs quoting. */
const UNDECIDED = /^\n>*(F|Fr|Fro|From)?$/;

/** Writes a message for an mbox. `messageIn` restores it byte for byte, but for a final line break if it had none. */
export async function* mboxEntry(chunks: AsyncIterable<Buffer>, from: string | null, date: string) {
  const [weekday, day, month, year, time] = new Date(date).toUTCString().split(/,? /);
  const asctime = `${weekday} ${month} ${day?.replace(/^0/, ' ')} ${time} ${year}`;
  yield Buffer.from(`From ${from && /^[!-~]+$/.test(from) ? from : 'MAILER-DAEMON'} ${asctime}\n`);
  // `lead` stands in for the start of an undecided line, which is already written. `held` is the rest of that line.
  let [lead, held, last] = ['', '', 0];
  for await (const chunk of chunks) {
    const text = (lead + held + chunk.toString('latin1')).replace(/(\n>*)From /g, '$1>From ');
    const undecided = UNDECIDED.exec(text.slice(Math.max(0, text.lastIndexOf('\n'))));
    held = undecided?.[1] ?? '';
    yield Buffer.from(text.slice(lead.length, text.length - held.length), 'latin1');
    [lead, last] = [undecided ? '\n' : '', chunk.at(-1) ?? last];
  }
  yield Buffer.from(`${held}${last === 0x0a ? '' : '\n'}\n`);
}
