import type { ReactNode } from 'react';
import type { Change, Changes } from '../../../src/model/audit.ts';
import { own, sameJson, type JsonObject } from '../../../src/model/json.ts';
import { urlOf } from '../api/call.ts';
import { Facts } from '../ui/page.tsx';
import { FieldValue } from './fields.tsx';
import type { Attachment } from './item.ts';
import { PlainText } from './plain-text.tsx';
import { propertiesOf, schemaOf } from './schema.ts';

type Listed = Pick<Attachment, 'filename' | 'hash'> & { fields?: unknown };
type Show = (value: unknown) => ReactNode;

const isNothing = (value: unknown) => [undefined, null, '', []].some((nothing) => sameJson(value, nothing));

function BeforeAndAfter({ from, to, show }: Change & { show: Show }) {
  return (
    <div className="change">
      {!isNothing(from) && (
        <>
          <del>{show(from)}</del>
          <span className="muted" role="img" aria-label="changed to">
            →
          </span>
        </>
      )}
      <div>{isNothing(to) ? <i className="muted">removed</i> : show(to)}</div>
    </div>
  );
}

function Files({ from = [], to = [] }: Change) {
  const [before, after] = [from, to] as [Listed[], Listed[]];
  const twinIn = (files: Listed[], { filename }: Listed) => files.filter((one) => one.filename === filename);
  function fateOf(file: Listed): string | undefined {
    const twins = twinIn(before, file);
    const same = twins.find(({ hash }) => hash === file.hash);
    if (!same) return twins.length > 0 ? 'new version' : 'added';
    return sameJson(same.fields, file.fields) ? undefined : 'details changed';
  }
  const fates = [
    ...before.filter((file) => twinIn(after, file).length === 0).map((file) => [file, 'removed'] as const),
    ...after.map((file) => [file, fateOf(file)] as const).filter(([, fate]) => fate),
  ];
  if (fates.length === 0) return <span className="muted">changed</span>;
  return fates.map(([{ filename }, fate], index) => (
    <div key={index}>
      <PlainText>{filename}</PlainText> <span className="muted">({fate})</span>
    </div>
  ));
}

interface ChangeListProps {
  changes: Changes;
  /** The table's `fields`, for labels. */
  schema?: JsonObject;
  /** With it, the text before and after can be downloaded. */
  itemId?: string | null;
}

/** What an event changed, value by value. */
export function ChangeList({ changes, schema, itemId }: ChangeListProps) {
  const { subject, text, html, attachments, readers, authors, fields = {} } = changes;
  const plain = (change: Change | undefined) =>
    change && <BeforeAndAfter {...change} show={(value) => <FieldValue value={value} />} />;
  const link = (hash: unknown, words: string) =>
    typeof hash === 'string' &&
    itemId && (
      <a
        href={urlOf('GET /items/:id/attachments/:hash/:filename', {
          params: { id: itemId, hash, filename: 'text.txt' },
        })}
      >
        {words}
      </a>
    );
  const body = text ?? html;
  const ofFields = propertiesOf(schemaOf(schema), Object.keys(fields)).map((field): [string, ReactNode] => {
    const change = own(fields, field.name);
    const show: Show = (value) => <FieldValue value={value} name={field.name} schema={field.schema} />;
    return [field.label, change && <BeforeAndAfter {...change} show={show} />];
  });
  return (
    <Facts
      of={[
        ['Subject', plain(subject)],
        ...ofFields,
        [
          'Text',
          body && (
            <div className="change">
              <span className="muted">
                {isNothing(body.from) ? 'added' : isNothing(body.to) ? 'removed' : 'changed'}
              </span>
              {link(text?.from, 'Before')}
              {link(text?.to, text?.from ? 'After' : 'Download')}
            </div>
          ),
        ],
        ['Files', attachments && <Files {...attachments} />],
        ['Who may read', plain(readers)],
        ['Who may change', plain(authors)],
      ]}
    />
  );
}
