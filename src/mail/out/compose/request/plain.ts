import { REPLY_MARKER, REQUEST_END, type Sheet } from '../../../../model/letter.ts';
import { htmlToPlain } from '../../../../replies/visible.ts';
import { legible, oneLine } from '../../../../runtime/characters.ts';
import { choiceDetector } from './choice-words.ts';
import { containedHtml } from './note.ts';
import { PlainLines } from './plain-lines.ts';
import { wholeView, type Rows, type Shown, type View } from './view.ts';
import { UNSHARED, type Wording } from './wording.ts';

/** Only our own lines start at the margin. A row starts with a star, and any other text stands behind a bar. */
export function plainRequest({ note, choices }: Sheet, words: Wording, view: View): string {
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
  paragraph('To answer, reply to this mail. As its first line,');
  choices.forEach((choice, index) => lines.add(`${index ? 'or write' : 'write'} "${oneLine(choice)}"`, '  '));
  lines.add('Any comment goes on the lines below that.');
  paragraph(UNSHARED);
  return `${REPLY_MARKER}\n\n${lines.toString()}\n${REQUEST_END}\n`;
}

/** Everything that is covered, as a file. The text comes last and as it is, since it can run to many megabytes. */
export function wholeSheet(sheet: Sheet): string {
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

function addRow(lines: PlainLines, { label, value }: Rows['rows'][number], indent: string): void {
  const brief = briefly(value);
  const isInline = brief !== null && lines.fits(`${indent}* ${label}: ${brief}`);
  lines.add(isInline ? `${label}: ${brief}` : `${label}:`, `${indent}* `, `${indent}  | `);
  if (!isInline) addBlock(lines, value, `${indent}  `);
}

function addItem(lines: PlainLines, item: Shown, index: number, indent: string): void {
  const brief = briefly(item);
  lines.add(brief ?? `Item ${index + 1}:`, `${indent}- `, `${indent}  | `);
  if (brief === null) addBlock(lines, item, `${indent}  `);
}

/** A value that can share a line. A run of spaces could push what follows it to the start of the next. */
function briefly(value: Shown): string | null {
  if (value.kind === 'rows' || value.kind === 'list' || (value.kind === 'text' && value.omitted)) return null;
  return /[\n\t]|\s\s/.test(value.text) ? null : textOf(value);
}

const textOf = ({ kind, text }: Shown & { text: string }): string => (kind === 'remark' ? `(${text})` : text);
