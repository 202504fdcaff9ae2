import { Plus, Table2 } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { Link, useLocation } from 'wouter';
import { call } from '../../api/call.ts';
import { refresh } from '../../api/hooks.ts';
import { useMe } from '../../api/session.ts';
import { PlainText } from '../../items/plain-text.tsx';
import { useLists, type ListHead } from '../../lists/readable.ts';
import { NameInput } from '../../settings/fields.tsx';
import { Button } from '../../ui/button.tsx';
import { DataTable, type Column } from '../../ui/data-table.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Form } from '../../ui/form.tsx';
import { formatCount, Time } from '../../ui/format.tsx';
import { ListInput } from '../../ui/list-input.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { forRoles } from '../screen.ts';

function NewList({ taken, onClose }: { taken: ListHead[]; onClose(this: void): void }) {
  const form = useForm({ defaultValues: { name: '', columns: [] as string[] } });
  const [, navigate] = useLocation();
  async function add({ name, columns }: { name: string; columns: string[] }): Promise<void> {
    if (taken.some((list) => list.name === name)) return form.setError('name', { message: 'This is in use already.' });
    // JSON names columns only through rows, so a list with no rows gets them from the header of a CSV file.
    const header = columns.map((column) => `"${column.replaceAll('"', '""')}"`).join();
    await call('PUT /lists/:name', { params: { name }, body: header ? new Blob([`${header}\n`]) : {}, ifVersion: 0 });
    await refresh();
    navigate(`/lists/${name}`);
  }
  return (
    <Dialog title="Add a list" onClose={onClose}>
      <Form form={form} submit="Add the list" onSubmit={add} onCancel={onClose}>
        <NameInput hint="Scripts look it up by this name. It cannot be changed later." />
        <ListInput
          name="columns"
          label="Columns"
          hint="Leave this empty if you will upload a file. Two columns such as “amount from” and “amount to” make a range."
        />
      </Form>
    </Dialog>
  );
}

const COLUMNS: Column<ListHead>[] = [
  {
    id: 'name',
    header: 'Name',
    kind: 'main',
    cell: ({ name, columns }) => (
      <>
        <Link href={`/lists/${name}`}>{name}</Link>
        <div className="muted small">
          <PlainText>{columns.join(', ')}</PlainText>
        </div>
      </>
    ),
  },
  { id: 'size', header: 'Rows', kind: 'number', cell: ({ size }) => formatCount(size) },
  { id: 'at', header: 'Changed', cell: ({ changedAt }) => <Time at={changedAt} /> },
  { id: 'by', header: 'By', cell: ({ changedBy }) => changedBy },
];

export default function Lists() {
  const query = useLists();
  const [isAdding, setAdding] = useState(false);
  const add = forRoles('admin')(useMe()) && (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      Add a list
    </Button>
  );
  const empty = (
    <Empty icon={Table2} title="No lists yet">
      An administrator makes a list, and chooses who may edit it.
    </Empty>
  );
  return (
    <Page title="Lists" subtitle="Values that workflows look up, such as approvers and limits." actions={add}>
      <Card flush>
        <Loaded query={query}>
          {({ lists }) => (
            <DataTable label="Lists" columns={COLUMNS} rows={lists} keyOf={({ name }) => name} empty={empty} />
          )}
        </Loaded>
      </Card>
      {isAdding && <NewList taken={query.data?.lists ?? []} onClose={() => setAdding(false)} />}
    </Page>
  );
}
