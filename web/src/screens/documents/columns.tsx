import { Paperclip } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { isObject, own } from '../../../../src/model/json.ts';
import type { ResponseOf } from '../../api/call.ts';
import { FieldValue } from '../../items/fields.tsx';
import { revealInvisible, subjectOf } from '../../items/plain-text.tsx';
import { propertiesOf, schemaOf } from '../../items/schema.ts';
import { StateBadge } from '../../items/state-badge.tsx';
import type { Column } from '../../ui/data-table.tsx';
import { counted, Time } from '../../ui/format.tsx';

type Snippet = NonNullable<ResponseOf<'GET /items'>['items'][number]['snippets']>[number];

const MAX_BEFORE = 24;

function Marked({ snippet: { text, marks } }: { snippet: Pick<Snippet, 'text' | 'marks'> }) {
  return (
    <bdi>
      {marks.map(({ start, end }, index) => (
        <Fragment key={start}>
          {revealInvisible(text.slice(marks[index - 1]?.end ?? 0, start))}
          <mark>{revealInvisible(text.slice(start, end))}</mark>
        </Fragment>
      ))}
      {revealInvisible(text.slice(marks.at(-1)?.end ?? 0))}
    </bdi>
  );
}

/** A narrow pane shows only the start of a snippet, so the text before the first match is shortened. */
function trimBeforeMark({ text, marks }: Snippet) {
  const first = marks[0]?.start ?? 0;
  if (first <= MAX_BEFORE) return { text, marks };
  const prefix = `…${text.slice(first - MAX_BEFORE, first).replace(/^\S*\s|^\p{Cs}/u, '')}`;
  const shift = prefix.length - first;
  return {
    text: prefix + text.slice(first),
    marks: marks.map(({ start, end }) => ({ start: start + shift, end: end + shift })),
  };
}

/** One search hit. `place` is the label of the field that it is from. */
function Hit({ snippet, place }: { snippet: Snippet; place?: string }) {
  const filename = snippet.attachment?.filename;
  return (
    <div className="hit small muted">
      {filename === undefined ? (
        place && <bdi className="hit-place">{place}: </bdi>
      ) : (
        <span className="hit-place">
          <Paperclip size={12} role="img" aria-label="In the attachment" />{' '}
          {filename !== snippet.text && (
            <>
              <bdi className="truncate">{revealInvisible(filename)}</bdi>:{' '}
            </>
          )}
        </span>
      )}
      <Marked snippet={trimBeforeMark(snippet)} />
    </div>
  );
}

export type Found = ResponseOf<'GET /items'>['items'][number];

const FIELD = 'fields.';
/** A field may be an object with thousands of keys. */
const MAX_FIELDS = 100;

export const labelOf = (path: string): string =>
  path
    .split('.')
    .map((name) => propertiesOf(schemaOf(), [name])[0]?.label)
    .join(' › ');

/** The fields that these items have, and those one level below, as `supplier.name`. */
export function fieldsOf(rows: Found[]): string[] {
  const paths = rows.flatMap(({ fields }) =>
    Object.entries(fields).flatMap(([name, value]) =>
      isObject(value) ? Object.keys(value).map((inner) => `${name}.${inner}`) : name,
    ),
  );
  return Array.from(new Set(paths)).slice(0, MAX_FIELDS).sort();
}

const senderOf = ({ fromName, from }: Found) => revealInvisible(fromName || (from ?? ''));
const brief = (content: ReactNode, title?: string | null) => (
  <div className="truncate brief" title={title ?? undefined}>
    {content}
  </div>
);

function FieldCell({ fields, path }: { fields: Found['fields']; path: string }) {
  const nested = path
    .split('.')
    .reduce<unknown>((outer, name) => (isObject(outer) ? own(outer, name) : undefined), fields);
  const value = nested ?? own(fields, path);
  if (value === undefined || value === null) return null;
  if (typeof value !== 'object') return brief(<FieldValue value={value} name={path} />);
  const values = Object.values(value);
  return brief(
    values.every((one) => typeof one === 'string')
      ? revealInvisible(values.join(', '))
      : counted(values.length, 'value'),
  );
}

function Subject({ item, hasSender }: { item: Found; hasSender: boolean }) {
  const { id, subject, attachments, snippets = [] } = item;
  const whole = snippets.find(({ place, text }) => place === 'subject' && text === subject);
  return (
    <>
      <button type="button" data-item={id}>
        <span className="found-subject">{whole ? <Marked snippet={whole} /> : <bdi>{subjectOf(item)}</bdi>}</span>
        {attachments.length > 0 && (
          <Paperclip className="muted" size={13} role="img" aria-label={counted(attachments.length, 'attachment')} />
        )}
      </button>
      {hasSender && (
        <div className="hit small muted" title={item.from ?? undefined}>
          <bdi>{senderOf(item)}</bdi>
        </div>
      )}
      {snippets.map(
        (snippet, index) =>
          snippet !== whole && <Hit key={index} snippet={snippet} place={snippet.field && labelOf(snippet.field)} />,
      )}
    </>
  );
}

/** The built-in columns, keyed by the names that the server sorts by. */
export const STANDARD: Record<string, Pick<Column<Found>, 'header' | 'cell'>> = {
  from: { header: 'Sender', cell: (item) => brief(senderOf(item), item.from) },
  folder: { header: 'Folder', cell: ({ folder }) => folder },
  state: { header: 'State', cell: (item) => <StateBadge item={item} /> },
  stateSince: { header: 'In state since', cell: ({ stateSince }) => stateSince && <Time at={stateSince} /> },
  date: { header: 'Dated', cell: ({ date }) => <Time at={date} /> },
  createdAt: { header: 'Received', cell: ({ createdAt }) => <Time at={createdAt} /> },
  updatedAt: { header: 'Changed', cell: ({ updatedAt }) => <Time at={updatedAt} /> },
};

export const idOfField = (path: string): string => FIELD + path;
export const fieldOfId = (id: string): string[] => (id.startsWith(FIELD) ? [id.slice(FIELD.length)] : []);

export function columnsOf(ids: string[]): Column<Found>[] {
  const hasSender = !ids.includes('from');
  const columns: Column<Found>[] = [
    { id: 'subject', header: 'Subject', kind: 'main', cell: (item) => <Subject {...{ item, hasSender }} /> },
    ...ids.flatMap(fieldOfId).map((path) => ({
      id: idOfField(path),
      header: labelOf(path),
      cell: ({ fields }: Found) => <FieldCell {...{ fields, path }} />,
    })),
    ...Object.entries(STANDARD).flatMap(([id, column]) => (ids.includes(id) ? { id, ...column } : [])),
  ];
  return columns.map((column) => ({ ...column, sortable: true }));
}
