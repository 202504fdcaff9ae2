import { query, type Db } from './sql.ts';

/** A piece of SQL with its bindings, for statements that are put together from what a caller asked for. */
export class Fragment {
  readonly text: string;
  readonly bindings: unknown[];

  constructor(text: string, bindings: unknown[] = []) {
    this.text = text;
    this.bindings = bindings;
  }

  rows<Row>(db: Db): Promise<Row[]> {
    return query<Row>(db, this.text, this.bindings);
  }
}

/** Whatever is put in becomes a binding, unless it is a fragment itself. */
export function sql(texts: TemplateStringsArray, ...values: unknown[]): Fragment {
  const parts = values.map((value) => (value instanceof Fragment ? value : new Fragment('?', [value])));
  return new Fragment(
    texts.map((text, i) => text + (parts[i]?.text ?? '')).join(''),
    parts.flatMap(({ bindings }) => bindings),
  );
}

type Optional = Fragment | false | undefined | null;

function joined(given: Optional[], joint: string, ofNone: string): Fragment {
  const parts = given.filter((part) => part instanceof Fragment);
  return new Fragment(
    `(${parts.map(({ text }) => `(${text})`).join(` ${joint} `) || ofNone})`,
    parts.flatMap(({ bindings }) => bindings),
  );
}

export const allOf = (...conditions: Optional[]): Fragment => joined(conditions, 'AND', 'true');
export const anyOf = (...conditions: Optional[]): Fragment => joined(conditions, 'OR', 'false');
export const unionOf = (first: Fragment, ...more: Optional[]): Fragment => joined([first, ...more], 'UNION ALL', '');
