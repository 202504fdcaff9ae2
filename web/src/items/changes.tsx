import type { ReactNode } from 'react';
import type { Change, Changes, Replacement, Splice } from '../../../src/model/audit.ts';
import { pathText, changedPaths, spliceText } from '../../../src/model/changes.ts';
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

function BeforeAndAfter({ from, to, show }: Replacement & { show: Show }) {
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

const sidesOf = (change: Replacement | Splice): Replacement =>
  'at' in change ? { from: change.removed, to: change.added } : change;

const showPlainly: Show = (value) => <FieldValue value={value} />;

/** An entry can touch far more places than a page can show. */
const MAX_PLACES = 200;

/** Of a large value, an entry has only the places that changed, so each is named. */
function ValueChange({ change, show = showPlainly }: { change: Change; show?: Show }) {
  if (!('within' in change || 'at' in change)) return <BeforeAndAfter {...change} show={show} />;
  const places = [...changedPaths(change)];
  return (
    <div className="stack tight">
      {places.slice(0, MAX_PLACES).map(([path, one], index) => (
        <div key={index}>
          <span className="muted small">
            <PlainText>{[pathText(path), 'at' in one && spliceText(one)].filter(Boolean).join(', ')}</PlainText>
          </span>
          <BeforeAndAfter {...sidesOf(one)} show={showPlainly} />
        </div>
      ))}
      {places.length > MAX_PLACES && (
        <span className="muted">and {places.length - MAX_PLACES} more, which an export of the audit trail lists</span>
      )}
    </div>
  );
}

function Files({ from = [], to = [] }: Replacement) {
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
  const plain = (change: Change | undefined) => change && <ValueChange change={change} />;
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
    return [field.label, change && <ValueChange change={change} show={show} />];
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
        ['Files', attachments && <Files {...sidesOf(attachments)} />],
        ['Who may read', plain(readers)],
        ['Who may change', plain(authors)],
      ]}
    />
  );
}
