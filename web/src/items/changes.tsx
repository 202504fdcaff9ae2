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

type ListedFile = Pick<Attachment, 'filename' | 'hash'> & { fields?: unknown };
type Show = (value: unknown) => ReactNode;

const isEmpty = (value: unknown) => [undefined, null, '', []].some((nothing) => sameJson(value, nothing));

function BeforeAndAfter({ from, to, show }: Replacement & { show: Show }) {
  return (
    <div className="change">
      {!isEmpty(from) && (
        <>
          <del>{show(from)}</del>
          <span className="muted" role="img" aria-label="changed to">
            →
          </span>
        </>
      )}
      <div>{isEmpty(to) ? <i className="muted">removed</i> : show(to)}</div>
    </div>
  );
}

const sidesOf = (change: Replacement | Splice): Replacement =>
  'at' in change ? { from: change.removed, to: change.added } : change;

const showPlainly: Show = (value) => <FieldValue value={value} />;

/** An entry can change far more paths than a page can show. */
const MAX_PATHS = 200;

/** For a large value, an entry records only the paths that changed, so each is shown with its path. */
function ValueChange({ change, show = showPlainly }: { change: Change; show?: Show }) {
  if (!('within' in change || 'at' in change)) return <BeforeAndAfter {...change} show={show} />;
  const paths = [...changedPaths(change)];
  return (
    <div className="stack tight">
      {paths.slice(0, MAX_PATHS).map(([path, one], index) => (
        <div key={index}>
          <span className="muted small">
            <PlainText>{[pathText(path), 'at' in one && spliceText(one)].filter(Boolean).join(', ')}</PlainText>
          </span>
          <BeforeAndAfter {...sidesOf(one)} show={showPlainly} />
        </div>
      ))}
      {paths.length > MAX_PATHS && (
        <span className="muted">and {paths.length - MAX_PATHS} more, which an export of the audit trail lists</span>
      )}
    </div>
  );
}

function Files({ from = [], to = [] }: Replacement) {
  const [before, after] = [from, to] as [ListedFile[], ListedFile[]];
  const sameNameIn = (files: ListedFile[], { filename }: ListedFile) =>
    files.filter((one) => one.filename === filename);
  function changeOf(file: ListedFile): string | undefined {
    const sameName = sameNameIn(before, file);
    const same = sameName.find(({ hash }) => hash === file.hash);
    if (!same) return sameName.length > 0 ? 'new version' : 'added';
    return sameJson(same.fields, file.fields) ? undefined : 'details changed';
  }
  const changes = [
    ...before.filter((file) => sameNameIn(after, file).length === 0).map((file) => [file, 'removed'] as const),
    ...after.map((file) => [file, changeOf(file)] as const).filter(([, change]) => change),
  ];
  if (changes.length === 0) return <span className="muted">changed</span>;
  return changes.map(([{ filename }, change], index) => (
    <div key={index}>
      <PlainText>{filename}</PlainText> <span className="muted">({change})</span>
    </div>
  ));
}

interface ChangeListProps {
  changes: Changes;
  /** The table's `fields`, for labels. */
  schema?: JsonObject;
  /** If it is given, the old and the new text can be downloaded. */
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
              <span className="muted">{isEmpty(body.from) ? 'added' : isEmpty(body.to) ? 'removed' : 'changed'}</span>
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
