import { Plus, Workflow } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { useMe } from '../../api/session.ts';
import { Button } from '../../ui/button.tsx';
import { DataTable, type Column } from '../../ui/data-table.tsx';
import { Badge, Empty, Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { draftStorageOf } from './draft/storage.ts';
import { NewTable } from './new-table.tsx';

type Workflow = ResponseOf<'GET /workflows'>['workflows'][number];
type Listed = Partial<Workflow> & { name: string; hasDraft: boolean };

const COLUMNS: Column<Listed>[] = [
  {
    id: 'name',
    header: 'Name',
    kind: 'main',
    cell: ({ name, hasDraft, version }) => (
      <span className="row">
        <Link href={`/workflows/${name}`}>{name}</Link>
        {hasDraft && <Badge tone="warn">{version ? 'Unpublished changes' : 'Not published'}</Badge>}
      </span>
    ),
  },
  { id: 'version', header: 'Version', kind: 'number', cell: ({ version }) => version },
  {
    id: 'folders',
    header: 'Used by',
    cell: ({ folders }) => folders?.join(', ') || <span className="muted">No folder</span>,
  },
  { id: 'by', header: 'Published by', cell: ({ publishedBy }) => publishedBy },
  { id: 'at', header: 'Published', cell: ({ publishedAt }) => publishedAt && <Time at={publishedAt} /> },
];

function withDrafts(workflows: Workflow[], drafts: string[]): Listed[] {
  const unpublished = drafts.filter((draft) => !workflows.some(({ name }) => name === draft)).map((name) => ({ name }));
  return [...unpublished, ...workflows].map((one) => ({ ...one, hasDraft: drafts.includes(one.name) }));
}

export default function TableList() {
  const query = useRead('GET /workflows');
  const tables = withDrafts(query.data?.workflows ?? [], draftStorageOf(useMe().email).names());
  const [isAdding, setAdding] = useState(false);
  return (
    <Page
      title="Workflows"
      subtitle="Each is a table that says what may happen to the items in a folder, and who is asked."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New workflow
        </Button>
      }
    >
      <Loaded query={query}>
        {() => (
          <Card flush>
            <DataTable
              label="Workflows"
              columns={COLUMNS}
              rows={tables}
              keyOf={({ name }) => name}
              empty={
                <Empty icon={Workflow} title="No workflows yet">
                  Make one from a starter, try it in the simulator, and publish it when it does what you want.
                </Empty>
              }
            />
          </Card>
        )}
      </Loaded>
      {isAdding && <NewTable taken={tables.map(({ name }) => name)} onClose={() => setAdding(false)} />}
    </Page>
  );
}
