import { REPLY_MARKER, REQUEST_END, type RequestContent } from '../../../model/letter.ts';
import { htmlToPlain } from '../../../replies/visible.ts';
import { legible, oneLine } from '../../../runtime/characters.ts';
import { containedHtml } from './note.ts';
import { wholeView, type Shown, type ShownRows, type View } from './view.ts';
import { DO_NOT_SHARE, type Wording } from './wording.ts';

const firstWord = (text: string): string => /[\p{L}\p{N}]+/u.exec(text)?.[0].toLowerCase() ?? '';

/** Tells whether a text's first word is that of one of the choices, in any of its forms. */
function choiceDetector(choices: string[]): (text: string) => boolean {
  const words = choices.map(firstWord).filter(Boolean);
  const stems = words.filter((word) => word.length > 4).map((word) => word.slice(0, -1));
  const signs = choices.filter((choice) => !firstWord(choice));
  return (text) => {
    const word = firstWord(text);
    if (words.includes(word) || stems.some((stem) => word.startsWith(stem))) return true;
    const leadingSigns = text.split(/[\p{L}\p{N}]/u, 1).join('');
    return signs.some((sign) => leadingSigns.includes(sign));
  };
}

/** Lines are short enough that a client which quotes the mail has no cause to wrap them again (RFC 3676 §4.2). */
const WIDTH = 64;
const MIN_WIDTH = 24;

/**
 * Collects the lines of the plain form. Some clients quote without marks, so these lines can come back looking like the
 * reader's own words. Therefore none has a choice as its first word, whatever signs stand before that.
 */
class PlainLines {
  readonly #lines: string[] = [];
  readonly #opensWithChoice: (text: string) => boolean;
  readonly #guard: string;

  constructor(opensWithChoice: (text: string) => boolean) {
    this.#opensWithChoice = opensWithChoice;
    this.#guard = opensWithChoice('quote') ? '(sic)' : '(quote)';
  }

  fits(line: string): boolean {
    return line.length <= WIDTH;
  }

  /** Wraps each line of the text. `prefix` stands before the first line that results, `later` before the others. */
  add(text: string, prefix = '', later = prefix): void {
    const width = Math.max(WIDTH - later.length, MIN_WIDTH);
    let lead = prefix;
    for (const paragraph of text.split('\n')) {
      for (const line of this.#wrap(paragraph, width)) {
        this.#lines.push((lead + line).trimEnd());
        lead = later;
      }
    }
  }

  /** Starts a new paragraph. */
  gap(): void {
    if (this.#lines.at(-1)) this.#lines.push('');
  }

  toString(): string {
    return `${this.#lines.join('\n')}\n`;
  }

  *#wrap(paragraph: string, width: number): Generator<string> {
    let line: string[] = [];
    let length = -1;
    for (const word of paragraph.split(' ')) {
      if (line.length && length + 1 + word.length > width) {
        // A choice takes the word before it along, so that it does not come first.
        const carried = line.length > 1 && this.#opensWithChoice(word) ? line.splice(-1) : [];
        yield this.#guarded(line.join(' '));
        line = carried;
        length = carried[0]?.length ?? -1;
      }
      line.push(word);
      length += 1 + word.length;
    }
    yield this.#guarded(line.join(' '));
  }

  #guarded(line: string): string {
    return this.#opensWithChoice(line) ? `${this.#guard} ${line}` : line;
  }
}

/** Only our own lines start at the margin. A row starts with a star, and any other text stands behind a bar. */
export function plainRequest({ note, choices }: RequestContent, words: Wording, view: View): string {
  const lines = new PlainLines(choiceDetector(choices));
  const paragraph = (text: string | null, prefix = ''): void => {
    if (!text) return;
    lines.gap();
    lines.add(text, prefix);
  };
  paragraph(words.headline);
  for (const sentence of words.why) paragraph(sentence);
  if (words.earlier) {
    paragraph(words.earlier.intro);
    lines.add(words.earlier.text, '| ');
    paragraph(words.earlier.question);
  }
  for (const sentence of [words.caution, words.submitter]) paragraph(sentence);
  if (words.unverified) lines.add(words.unverified);
  paragraph(legible(note.text || htmlToPlain(containedHtml(note.html ?? ''))).trimEnd(), '| ');
  addCovered(lines, view);
  paragraph(words.shortened);
  paragraph(words.form && `${words.form.intro} The form is at ${words.form.url}`);
  const byReply = words.form ? choices.slice(1) : choices;
  if (byReply.length) {
    paragraph(`To answer${words.form ? ' otherwise' : ''}, reply to this mail. As its first line,`);
    byReply.forEach((choice, index) => lines.add(`${index ? 'or write' : 'write'} "${oneLine(choice)}"`, '  '));
    lines.add('Any comment goes on the lines below that.');
  }
  paragraph(DO_NOT_SHARE);
  return `${REPLY_MARKER}\n\n${lines.toString()}\n${REQUEST_END}\n`;
}

/** Everything that is covered, as a file. The text comes last and as it is, since it can run to many megabytes. */
export function wholeSheet(sheet: RequestContent): string {
  const lines = new PlainLines(() => false);
  addCovered(lines, wholeView({ ...sheet, text: null }));
  const text = sheet.text ? `\nMessage, from here to the end of this file:\n\n${legible(sheet.text)}` : '';
  return lines.toString() + text;
}

function addCovered(lines: PlainLines, { subject, fields, text, files }: View): void {
  const section = (title: string, value: Shown | null): void => {
    if (!value) return;
    lines.gap();
    lines.add(title);
    addBlock(lines, value, '  ');
  };
  const items = files.names.map(({ name, size }): Shown => ({ kind: 'text', text: `${name} (${size})` }));
  section('About:', subject);
  section('Details:', fields.rows.length ? fields : null);
  section('Message:', text);
  section('Attached:', items.length ? { kind: 'list', items, omitted: files.omitted } : null);
}

function addBlock(lines: PlainLines, value: Shown, indent: string): void {
  if (value.kind === 'rows') for (const row of value.rows) addRow(lines, row, indent);
  else if (value.kind === 'list') value.items.forEach((item, index) => addItem(lines, item, index, indent));
  else lines.add(textOf(value), `${indent}| `);
  if ('omitted' in value && value.omitted) lines.add(`(${value.omitted})`, indent);
}

function addRow(lines: PlainLines, { label, value }: ShownRows['rows'][number], indent: string): void {
  const brief = inlineText(value);
  const isInline = brief !== null && lines.fits(`${indent}* ${label}: ${brief}`);
  lines.add(isInline ? `${label}: ${brief}` : `${label}:`, `${indent}* `, `${indent}  | `);
  if (!isInline) addBlock(lines, value, `${indent}  `);
}

function addItem(lines: PlainLines, item: Shown, index: number, indent: string): void {
  const brief = inlineText(item);
  lines.add(brief ?? `Item ${index + 1}:`, `${indent}- `, `${indent}  | `);
  if (brief === null) addBlock(lines, item, `${indent}  `);
}

/** The text of a value that can share a line. A run of spaces could push what follows onto a new line. */
function inlineText(value: Shown): string | null {
  if (value.kind === 'rows' || value.kind === 'list' || (value.kind === 'text' && value.omitted)) return null;
  return /[\n\t]|\s\s/.test(value.text) ? null : textOf(value);
}

const textOf = ({ kind, text }: Shown & { text: string }): string => (kind === 'remark' ? `(${text})` : text);
