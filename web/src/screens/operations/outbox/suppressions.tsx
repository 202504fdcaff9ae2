import { Ban, Plus } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call, type ResponseOf } from '../../../api/call.ts';
import { usePages } from '../../../api/hooks.ts';
import { ExactInput, addressError } from '../../../settings/fields.tsx';
import { Button } from '../../../ui/button.tsx';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { DataTable, type Column } from '../../../ui/data-table.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Empty, Loaded } from '../../../ui/feedback.tsx';
import { FilterInput } from '../../../ui/filters.tsx';
import { Form, Input } from '../../../ui/form.tsx';
import { Time } from '../../../ui/format.tsx';
import { Card, Page } from '../../../ui/page.tsx';
import { useUrlState } from '../../../ui/url-state.ts';

type Suppression = ResponseOf<'GET /suppressions'>['suppressions'][number];

const COLUMNS: Column<Suppression>[] = [
  {
    id: 'address',
    header: 'Address',
    kind: 'main',
    cell: ({ address, reason }) => (
      <>
        <strong>{address}</strong>
        <div className="muted small">{reason}</div>
      </>
    ),
  },
  { id: 'by', header: 'Added by', cell: ({ addedBy }) => addedBy ?? 'A mail server' },
  { id: 'at', header: 'When', cell: ({ at }) => <Time at={at} /> },
  {
    id: 'actions',
    header: 'Actions',
    kind: 'actions',
    cell: ({ address }) => (
      <ConfirmButton
        variant="quiet"
        harmless
        action="Remove"
        title="Send mail to this address again?"
        onConfirm={() => call('DELETE /suppressions/:address', { params: { address } })}
      >
        New mail will go to {address}. What failed meanwhile stays failed until you resend it.
      </ConfirmButton>
    ),
  },
];

function Add({ onClose }: { onClose(this: void): void }) {
  const form = useForm({ defaultValues: { address: '', reason: '' } });
  return (
    <Dialog title="Suppress an address" onClose={onClose}>
      <Form
        form={form}
        submit="Suppress"
        onCancel={onClose}
        onSubmit={({ address, reason }) =>
          call('PUT /suppressions/:address', { params: { address }, body: { reason } }).then(onClose)
        }
      >
        <ExactInput
          name="address"
          label="Address"
          inputMode="email"
          required
          rules={{ validate: addressError }}
          hint="It gets no more mail, requests included."
        />
        <Input name="reason" label="Reason" autoComplete="off" />
      </Form>
    </Dialog>
  );
}

export default function Suppressions() {
  const [q] = useUrlState('q', '');
  const pages = usePages('GET /suppressions', 'suppressions', { query: { q: q.trim() } });
  const [isAdding, setAdding] = useState(false);
  const empty = (
    <Empty icon={Ban} title={q ? 'No address matches' : 'No address is suppressed'}>
      One is added by itself when a mail server says that there is no such mailbox.
    </Empty>
  );
  return (
    <Page
      title="Suppression list"
      subtitle="Mail to these addresses fails without being sent. An entry from a mail server stops only the mail of sets."
      back={{ href: '/outbox', label: 'Outbox' }}
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add an address
        </Button>
      }
    >
      <div className="list-filters" role="search">
        <FilterInput name="q" label="Search" placeholder="A part of an address" />
      </div>
      <Card flush>
        <Loaded query={pages}>
          {(rows) => (
            <DataTable
              label="Addresses"
              columns={COLUMNS}
              keyOf={({ address }) => address}
              {...{ rows, pages, empty }}
            />
          )}
        </Loaded>
      </Card>
      {isAdding && <Add onClose={() => setAdding(false)} />}
    </Page>
  );
}
