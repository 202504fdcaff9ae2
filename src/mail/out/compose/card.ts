import { escapeHtml } from '../../../runtime/characters.ts';
import type { Shown, ShownRows, View } from './view.ts';

// Outlook lays mail out with Word, and Gmail may drop a style sheet, so the layout uses tables and inline styles. Text
// sets both its colour and its background, or neither, or else is a grey that reads on white and on black.

export const FONT = "font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
export const WRAP = 'overflow-wrap:anywhere;word-break:break-word';
export const RULE = '1px solid #d0d4da';

/** Only some clients use this style sheet. The others recolour the mail themselves. */
export const DARK_MODE = `:root{color-scheme:light dark}
@media (prefers-color-scheme:dark){
.quiet{color:#a6adb7!important}
.card,.card td,.card th{border-color:#454a52!important}
.warning{background:#3d2f0b!important;color:#fbe3a1!important}
}`;

export const quiet = (style = ''): string => `class="quiet" style="color:#6e747d;${style}"`;

export const table = (rows: string, style = '', attributes = 'role="presentation"'): string =>
  `<table ${attributes} width="100%" cellpadding="0" cellspacing="0" border="0" style="${style}">${rows}</table>`;

type Cell = Shown & { text: string };

interface Column {
  label: string;
  values: Cell[];
  isNumeric: boolean;
}

/** The width of a phone, and of the gap between two columns, in lower-case letters. */
const PHONE_WIDTH = 40;
const GAP = 1.5;

/** Line items as columns, if they all have the same plain values and those fit side by side. */
function columnsOf(items: Shown[]): Column[] | null {
  const records = items.flatMap((item) => (item.kind === 'rows' && !item.omitted ? [item.rows] : []));
  const [first] = records;
  if (!first || records.length < items.length || records.some(({ length }) => length !== first.length)) return null;
  const cellsAt = (at: number) => records.map((record) => record[at]!);
  const columns = first.map(({ label }, at) => column(label, cellsAt(at)));
  if (columns.some(({ values }) => values.length < records.length)) return null;
  return columns.reduce((sum, one) => sum + leastWidth(one) + GAP, -GAP) <= PHONE_WIDTH ? columns : null;
}

function column(label: string, cells: ShownRows['rows']): Column {
  const values = cells.flatMap((cell) => (cell.label === label && 'text' in cell.value ? cell.value : []));
  const isNumeric = values.every(({ kind }) => kind !== 'text');
  return { label, isNumeric, values: isNumeric ? alignedAtPoint(values) : values };
}

/** 480 below 184.50 becomes 480.00. */
function alignedAtPoint(values: Cell[]): Cell[] {
  const parts = values.map(({ kind, text }) => (kind === 'number' && !text.includes('e') ? text.split('.') : []));
  const places = Math.max(...parts.map(([, fraction = '']) => fraction.length));
  return values.map((value, at) => {
    const [whole, fraction = ''] = parts[at] ?? [];
    return whole && places ? { ...value, text: `${whole}.${fraction.padEnd(places, '0')}` } : value;
  });
}

function leastWidth({ label, values }: Column): number {
  const words = [label, ...values.map(({ text }) => text)].flatMap((text) => text.split(/\s/));
  // Capitals and other scripts can be twice as wide.
  const width = (word: string): number => word.length + (word.match(/[^\p{Ll}\d.,-]/gu)?.length ?? 0);
  return words.reduce((most, word) => Math.max(most, width(word)), 0);
}

/** Only this much fits beside a label on a phone. An account number that is broken in two is easy to misread. */
const MAX_BESIDE_LABEL = 120;
const WORD_TOO_LONG_BESIDE_LABEL = /\S{21}/;

/** The covered content in a frame. All of the submitter's text is inside it, each value in a cell of its own. */
export function card({ subject, fields, text, files }: View): string {
  const names = files.names.map(
    ({ name, size }) =>
      `<div><span dir="ltr">${escapeHtml(name)}</span> <span ${quiet('white-space:nowrap')}>${size}</span></div>`,
  );
  const sections = [
    subject && `<div style="font-size:17px;font-weight:600;padding:12px 0">${block(subject)}</div>`,
    fields.rows.length && rows(fields, true),
    text && titled('Message', barred(block(text)), true),
    names.length && titled('Attached', names.join('') + omission(files.omitted), true),
  ].filter(Boolean);
  const style = `${FONT};font-size:15px;padding:0 14px;${WRAP}`;
  const cells = sections.map(
    (html, index) => `<tr><td style="${style};${index ? `border-top:${RULE}` : ''}">${html}</td></tr>`,
  );
  const frame = `border:${RULE};border-radius:8px;table-layout:fixed`;
  return cells.length ? table(cells.join('\n'), frame, 'class="card" role="presentation"') : '';
}

function block(value: Shown): string {
  switch (value.kind) {
    case 'number':
      return value.text;
    case 'remark':
      return remark(value.text);
    case 'text':
      // Combining marks that are stacked on one letter must not reach into the next row.
      return `<div dir="auto" style="overflow:hidden">${textHtml(value.text)}</div>${omission(value.omitted)}`;
    case 'rows':
      return rows(value, false);
    case 'list': {
      const columns = columnsOf(value.items);
      return (columns ? grid(columns) : list(value.items)) + omission(value.omitted);
    }
  }
}

/** Outlook ignores `white-space`, so breaks and indents are spelled out. */
export const textHtml = (text: string): string =>
  escapeHtml(text)
    .replaceAll('\t', '    ')
    .replace(/^ | (?= )/gm, '\u00a0')
    .replaceAll('\n', '<br>');

const remark = (text: string): string => `<i ${quiet()}>(${text})</i>`;
const labelHtml = (label: string): string => `<div ${quiet('overflow:hidden')}>${escapeHtml(label)}</div>`;
const omission = (text?: string): string => (text ? `<div>${remark(text)}</div>` : '');

/** A title above something that needs the whole width. */
const titled = (title: string, html: string, isTop: boolean): string =>
  `<div style="padding:${isTop ? 9 : 3}px 0">${labelHtml(title)}<div style="padding-top:3px">${html}</div></div>`;

/** A bar at its side shows how far a value reaches, so that its lines cannot pass for rows. */
const barred = (html: string): string =>
  table(`<tr><td style="border-left:2px solid #d0d4da;padding-left:10px">${html}</td></tr>`, 'table-layout:fixed');

function rows({ rows, omitted }: ShownRows, isTop: boolean): string {
  const html = rows.map(({ label, value }, index) => {
    const rule = isTop && index ? `;border-top:${RULE}` : '';
    const style = `padding:${isTop ? 9 : 3}px 0${rule}`;
    if (!fitsBesideLabel(value)) {
      const body = isBarred(value) ? barred(block(value)) : block(value);
      return `<tr><td colspan="2" style="padding:0${rule}">${titled(label, body, isTop)}</td></tr>`;
    }
    const head = `<td width="40%" style="${style};padding-right:12px">${labelHtml(label)}</td>`;
    return `<tr valign="top">${head}<td style="${style}">${block(value)}</td></tr>`;
  });
  return table(`<col width="40%"><col>${html.join('\n')}`, 'table-layout:fixed', '') + omission(omitted);
}

const isBarred = (value: Shown): boolean => value.kind === 'rows' || (value.kind === 'text' && /\s/.test(value.text));

function fitsBesideLabel(value: Shown): boolean {
  if (value.kind === 'rows') return false;
  if (value.kind === 'list') return value.items.every((item) => 'text' in item && fitsBesideLabel(item));
  const { text } = value;
  return text.length <= MAX_BESIDE_LABEL && !text.includes('\n') && !WORD_TOO_LONG_BESIDE_LABEL.test(text);
}

function list(items: Shown[]): string {
  const html = items.map((item, index) =>
    'text' in item
      ? `<tr valign="top"><td width="14" ${quiet()}>&bull;</td><td>${block(item)}</td></tr>`
      : `<tr><td colspan="2">${titled(`Item ${index + 1}`, barred(block(item)), false)}</td></tr>`,
  );
  return table(`<col width="14"><col>${html.join('')}`, 'table-layout:fixed');
}

function grid(columns: Column[]): string {
  const cell = (tag: string, { isNumeric }: Column, at: number, style: string, html: string): string => {
    const padding = `padding:5px 0 5px ${at ? 10 : 0}px`;
    return `<${tag} align="${isNumeric ? 'right' : 'left'}" style="${padding};${style}">${html}</${tag}>`;
  };
  const head = columns.map((one, at) => cell('th', one, at, 'font-weight:400', labelHtml(one.label)));
  const body = (columns[0]?.values ?? []).map((_, row) =>
    columns.map((one, at) => cell('td', one, at, `border-top:${RULE}`, block(one.values[row]!))).join(''),
  );
  const lines = [head.join(''), ...body].map((line) => `<tr valign="top">${line}</tr>`);
  return table(lines.join('\n'), 'font-size:14px;overflow-wrap:normal;word-break:normal', '');
}
