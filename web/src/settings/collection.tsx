import { useQuery } from '@tanstack/react-query';
import { Plus, type LucideIcon } from 'lucide-react';
import { useState, type ComponentType, type ReactNode } from 'react';
import type { FieldValues } from 'react-hook-form';
import { Link, useSearchParams } from 'wouter';
import { ConfirmButton } from '../ui/confirm-button.tsx';
import { ShownOnce } from '../ui/copy.tsx';
import { DataTable, type Column } from '../ui/data-table.tsx';
import { Empty, Loaded } from '../ui/feedback.tsx';
import { Card, Page } from '../ui/page.tsx';
import { Editor, POLL_MS, useStored, type Editable } from './editor.tsx';
import { useFocusNewPage, useSelection } from './selection.ts';

/** Describes a kind of named setting of which there are few, such as folders or webhooks. */
interface Kind<Doc, Values> extends Editable<Doc, Values> {
  /** The URL parameter that selects one, as in `?source=payables`. */
  key: string;
  noun: string;
  heading: string;
  icon: LucideIcon;
  /** Explains what they are for, and is shown when the list is empty. */
  purpose: string;
  list(this: void): Promise<Doc[]>;
  /** A line below its name. */
  summary(this: void, doc: Doc): ReactNode;
  columns: Column<Doc>[];
  /** Shown above the form when an existing one is edited. */
  Status?: ComponentType<{ doc: Doc }>;
  Fields: ComponentType<{ isNew: boolean }>;
  removal?: { effect: string; remove(this: void, name: string): Promise<unknown> };
  /** A secret that the server gives only when one is added. */
  secretOf?(this: void, added: Doc): string;
}

type Of<Doc, Values> = { kind: Kind<Doc, Values> };

function AddLink({ kind: { key, noun }, variant }: { kind: { key: string; noun: string }; variant?: 'primary' }) {
  return (
    <Link className="button" data-variant={variant} href={useSelection(key).hrefOf('')}>
      <Plus size={16} aria-hidden />
      Add a {noun}
    </Link>
  );
}

/** When a list is alone on its page, the page shows the heading and the Add button. */
function List<Doc extends { name: string }, Values>({ kind, isAlone }: Of<Doc, Values> & { isAlone: boolean }) {
  const { key, heading, icon, purpose, list, summary } = kind;
  const query = useQuery({ queryKey: ['api', 'collection', key], queryFn: list, refetchInterval: POLL_MS });
  const { hrefOf } = useSelection(key);
  const cell = (doc: Doc) => (
    <>
      <Link href={hrefOf(doc.name)}>{doc.name}</Link>
      <div className="muted small">{summary(doc)}</div>
    </>
  );
  const columns: Column<Doc>[] = [{ id: 'name', header: 'Name', kind: 'main', cell }, ...kind.columns];
  const empty = (
    <Empty icon={icon} title={`No ${heading.toLowerCase()} yet`}>
      {purpose}
    </Empty>
  );
  return (
    <Card title={isAlone ? undefined : heading} actions={<AddLink kind={kind} />} flush>
      <Loaded query={query}>
        {(docs) => (
          <DataTable
            label={heading}
            rows={docs.toSorted((a, b) => a.name.localeCompare(b.name))}
            keyOf={({ name }) => name}
            {...{ columns, empty }}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Add<Doc extends { name: string }, Values extends FieldValues>({
  kind,
  back,
}: Of<Doc, Values> & { back: string }) {
  const { key, noun, purpose, secretOf, Fields } = kind;
  const { hrefOf, open } = useSelection(key);
  const [added, setAdded] = useState<Doc>();
  useFocusNewPage();
  return (
    <Page title={`Add a ${noun}`} subtitle={purpose} back={{ href: hrefOf(null), label: back }}>
      <Editor
        of={kind}
        submit={`Add the ${noun}`}
        onSaved={(doc) => (secretOf ? setAdded(doc) : open(doc.name))}
        onCancel={() => open(null)}
      >
        <Fields isNew />
      </Editor>
      {added && secretOf && <ShownOnce label="secret" secret={secretOf(added)} onClose={() => open(added.name)} />}
    </Page>
  );
}

function One<Doc extends { name: string }, Values extends FieldValues>(
  props: Of<Doc, Values> & { name: string; back: string },
) {
  const { kind, name, back } = props;
  const { key, noun, read, summary, removal, Status, Fields } = kind;
  const { hrefOf, open } = useSelection(key);
  const query = useStored(key, name, read);
  useFocusNewPage();
  const remove = removal && query.data && (
    <ConfirmButton
      variant="danger"
      action="Delete"
      title={`Delete the ${noun} “${name}”?`}
      onConfirm={() => removal.remove(name).then(() => open(null))}
    >
      {removal.effect}
    </ConfirmButton>
  );
  return (
    <Page
      title={name}
      subtitle={query.data && summary(query.data)}
      back={{ href: hrefOf(null), label: back }}
      actions={remove}
    >
      <Loaded query={query}>
        {(doc) => (
          <>
            {Status && <Status doc={doc} />}
            <Editor of={kind} doc={doc}>
              <Fields isNew={false} />
            </Editor>
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** The list of one kind, and the page on which one is added or changed. */
export const collection = <Doc extends { name: string }, Values extends FieldValues>(kind: Kind<Doc, Values>) => ({
  key: kind.key,
  noun: kind.noun,
  list: (isAlone: boolean) => <List key={kind.key} {...{ kind, isAlone }} />,
  page: (name: string, back: string) =>
    name ? <One key={`${kind.key} ${name}`} {...{ kind, name, back }} /> : <Add key={kind.key} {...{ kind, back }} />,
});

interface CollectionsProps {
  title: string;
  subtitle: string;
  of: ReturnType<typeof collection>[];
  /** Shown above the lists. */
  children?: ReactNode;
}

export function Collections({ title, subtitle, of, children }: CollectionsProps) {
  const [search] = useSearchParams();
  const opened = of.find(({ key }) => search.has(key));
  if (opened) return opened.page(search.get(opened.key) ?? '', title);
  const only = of.length === 1 ? of[0] : undefined;
  return (
    <Page {...{ title, subtitle }} actions={only && <AddLink kind={only} variant="primary" />}>
      {children}
      {of.map(({ list }) => list(only !== undefined))}
    </Page>
  );
}
