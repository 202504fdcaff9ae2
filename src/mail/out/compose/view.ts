import type { Json } from '../../../model/json.ts';
import type { RequestContent } from '../../../model/letter.ts';
import { legible, truncate } from '../../../runtime/characters.ts';
import { safeFilename } from '../../mime/write.ts';
import { labelled, numberText, sizeText } from './labels.ts';

/** A value as the mail shows it. A `remark` is in our words, and `omitted` says what did not fit. */
export type Shown =
  | { kind: 'text'; text: string; omitted?: string }
  | { kind: 'number'; text: string }
  | { kind: 'remark'; text: string }
  | { kind: 'list'; items: Shown[]; omitted?: string }
  | ShownRows;

export interface ShownRows {
  kind: 'rows';
  rows: { label: string; value: Shown }[];
  omitted?: string;
}

/** What a request covers, ready to be laid out. */
export interface View {
  subject: Shown | null;
  fields: ShownRows;
  text: Shown | null;
  files: { names: { name: string; size: string }[]; omitted?: string };
  /** Something did not fit. */
  shortened: boolean;
}

interface ViewLimits {
  /** Characters of the item's text, and of any other string. */
  text: number;
  string: number;
  /** Top-level fields, and the entries of any list or nested object. */
  fields: number;
  entries: number;
  depth: number;
}

/** These are tried in order. Every value has the same limit, so that a huge one cannot crowd out the amount. */
const LIMITS: ViewLimits[] = [
  { text: 20_000, string: 10_000, fields: 200, entries: 100, depth: 6 },
  { text: 8000, string: 2000, fields: 200, entries: 30, depth: 4 },
  { text: 3000, string: 500, fields: 150, entries: 10, depth: 2 },
];
const TIGHTEST: ViewLimits = { text: 2000, string: 100, fields: 100, entries: 10, depth: 0 };
const UNLIMITED: ViewLimits = {
  text: Infinity,
  string: Infinity,
  fields: Infinity,
  entries: Infinity,
  depth: Infinity,
};

/** Gmail hides what lies beyond about 100 KB of HTML, and the buttons come last. */
const MAX_BYTES = 75_000;
const MARKUP_BYTES = 200;
/** A line break counts as this many characters. */
const LINE_LENGTH = 40;

export const wholeView = (sheet: RequestContent): View => new ViewBuilder(UNLIMITED).view(sheet);

/** The view with the widest limits that still fits in a mail. */
export function fittedView(sheet: RequestContent): View {
  for (const limits of LIMITS) {
    const builder = new ViewBuilder(limits);
    const view = builder.view(sheet);
    if (builder.bytes <= MAX_BYTES) return view;
  }
  return new ViewBuilder(TIGHTEST).view(sheet);
}

/** Builds a view of a request within the given limits. */
class ViewBuilder {
  /** An estimate of the size of its HTML. */
  bytes = 0;
  #shortened = false;
  readonly #limits: ViewLimits;

  constructor(limits: ViewLimits) {
    this.#limits = limits;
  }

  view({ subject, fields, text, attachments }: RequestContent): View {
    const { kept, omitted } = this.#first(attachments, this.#limits.entries);
    const names = kept.map(({ filename, size }) => ({ name: safeFilename(filename), size: sizeText(size) }));
    const parts = {
      subject: subject?.trim() ? this.#text(subject, this.#limits.text) : null,
      fields: this.#rows(fields, this.#limits.fields, 0),
      text: text?.trim() ? this.#text(text, this.#limits.text) : null,
    };
    return { ...parts, files: { names, omitted }, shortened: this.#shortened };
  }

  #value(value: Json, name: string, depth: number): Shown {
    if (value === null) return { kind: 'remark', text: 'none' };
    if (typeof value === 'boolean') return { kind: 'text', text: value ? 'Yes' : 'No' };
    if (typeof value === 'number') return { kind: 'number', text: numberText(value, name) };
    if (typeof value === 'string') return value.trim() ? this.#text(value, this.#limits.string) : EMPTY;
    if (Object.keys(value).length === 0) return EMPTY;
    if (depth >= this.#limits.depth) return { kind: 'remark', text: this.#omit('too much to show here') };
    if (Array.isArray(value)) {
      const { kept, omitted } = this.#first(value, this.#limits.entries);
      return { kind: 'list', items: kept.map((item) => this.#value(item, name, depth + 1)), omitted };
    }
    const fields = Object.entries(value).map(([key, one]) => ({ name: key, label: key, value: one }));
    return this.#rows(fields, this.#limits.entries, depth + 1);
  }

  #rows(fields: RequestContent['fields'], limit: number, depth: number): ShownRows {
    const { kept, omitted } = this.#first(labelled(fields), limit);
    const rows = kept.map(({ name, label, value }) => {
      const shown = this.#text(label, this.#limits.string);
      return { label: shown.omitted ? `${shown.text}…` : shown.text, value: this.#value(value, name, depth) };
    });
    return { kind: 'rows', rows, omitted };
  }

  #text(whole: string, limit: number): Shown & { kind: 'text' } {
    const trimmed = whole.trimEnd();
    const start = legible(truncate(trimmed, limit));
    const text =
      limit === Infinity
        ? start
        : truncate(start, limit)
            .split('\n', limit / LINE_LENGTH + 1)
            .join('\n');
    this.bytes += Buffer.byteLength(text) + 5 * (text.match(/[&<>"\n]/g)?.length ?? 0);
    const isCut = trimmed.length > limit || text.length < start.length;
    return { kind: 'text', text, omitted: isCut ? this.#omit('the rest is not shown here') : undefined };
  }

  #first<T>(all: T[], limit: number): { kept: T[]; omitted?: string } {
    const kept = all.slice(0, limit);
    this.bytes += kept.length * MARKUP_BYTES;
    return { kept, omitted: all.length > limit ? this.#omit(`${all.length - limit} more not shown here`) : undefined };
  }

  #omit(remark: string): string {
    this.#shortened = true;
    return remark;
  }
}

const EMPTY: Shown = { kind: 'remark', text: 'empty' };
