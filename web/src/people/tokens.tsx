import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call, type ResponseOf } from '../api/call.ts';
import { useRead } from '../api/hooks.ts';
import { Button } from '../ui/button.tsx';
import { ConfirmButton } from '../ui/confirm-button.tsx';
import { ShownOnce } from '../ui/copy.tsx';
import { DataTable, type Column } from '../ui/data-table.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Badge, Loaded } from '../ui/feedback.tsx';
import { Form, Input, Select } from '../ui/form.tsx';
import { Time } from '../ui/format.tsx';
import { Card } from '../ui/page.tsx';
import { Issuer } from './issuer.tsx';

type Token = ResponseOf<'GET /users/:email/tokens'>['tokens'][number];

const DAY_MS = 86_400_000;

function Expiry({ at }: { at: string | null }) {
  const [now] = useState(Date.now);
  if (!at) return 'Never';
  return Date.parse(at) <= now ? <Badge>Expired</Badge> : <Time at={at} />;
}

const COLUMNS: Column<Token>[] = [
  {
    id: 'name',
    header: 'Used for',
    kind: 'main',
    cell: (token) => (
      <>
        {token.name || <span className="muted">No name</span>}
        <Issuer of={token} />
      </>
    ),
  },
  { id: 'issued', header: 'Issued', cell: ({ createdAt }) => <Time at={createdAt} /> },
  { id: 'expires', header: 'Expires', cell: ({ expiresAt }) => <Expiry at={expiresAt} /> },
  {
    id: 'actions',
    header: 'Actions',
    kind: 'actions',
    cell: ({ email, id, name }) => (
      <ConfirmButton
        variant="quiet"
        action="Revoke"
        title={name ? `Revoke “${name}”?` : 'Revoke this token?'}
        onConfirm={() => call('DELETE /users/:email/tokens/:id', { params: { email, id } })}
      >
        Any program that uses it is shut out. This cannot be undone.
      </ConfirmButton>
    ),
  },
];

function NewToken({ email, onClose }: { email: string; onClose(this: void): void }) {
  const form = useForm({ defaultValues: { name: '', days: '90' } });
  const [secret, setSecret] = useState<string>();
  async function issue({ name, days }: { name: string; days: string }): Promise<void> {
    const expiresAt = days ? new Date(Date.now() + Number(days) * DAY_MS).toISOString() : undefined;
    setSecret((await call('POST /users/:email/tokens', { params: { email }, body: { name, expiresAt } })).token);
  }
  if (secret) return <ShownOnce label="token" {...{ secret, onClose }} />;
  return (
    <Dialog title="New token" onClose={onClose}>
      <p className="muted">A program that has it can do all that {email} can.</p>
      <Form form={form} onSubmit={issue} submit="Issue token" onCancel={onClose}>
        <Input name="name" label="What it is for" required maxLength={200} autoComplete="off" />
        <Select name="days" label="Expires">
          <option value="7">In 7 days</option>
          <option value="30">In 30 days</option>
          <option value="90">In 90 days</option>
          <option value="365">In a year</option>
          <option value="">Never</option>
        </Select>
      </Form>
    </Dialog>
  );
}

export function Tokens({ email }: { email: string }) {
  const query = useRead('GET /users/:email/tokens', { params: { email } });
  const [isIssuing, setIssuing] = useState(false);
  const empty = <p className="card-body muted">No tokens. A program needs one to use the API.</p>;
  const issue = (
    <Button icon={Plus} onClick={() => setIssuing(true)}>
      New token
    </Button>
  );
  return (
    <Card title="API tokens" actions={issue} flush>
      <Loaded query={query}>
        {({ tokens }) => (
          <DataTable label="Tokens" columns={COLUMNS} rows={tokens} keyOf={({ id }) => id} empty={empty} />
        )}
      </Loaded>
      {isIssuing && <NewToken email={email} onClose={() => setIssuing(false)} />}
    </Card>
  );
}
