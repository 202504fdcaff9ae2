import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call, type ResponseOf } from '../api/call.ts';
import { useRead } from '../api/hooks.ts';
import { PlainText } from '../items/plain-text.tsx';
import { Button } from '../ui/button.tsx';
import { ConfirmButton } from '../ui/confirm-button.tsx';
import { ShownOnce } from '../ui/copy.tsx';
import { DataTable, type Column } from '../ui/data-table.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Badge, Loaded } from '../ui/feedback.tsx';
import { Form, Input, Select } from '../ui/form.tsx';
import { formatMoment, Time } from '../ui/format.tsx';
import { Card } from '../ui/page.tsx';

/** Names who issued a credential, if not its owner, since they could have used it too. */
function Issuer({ of: { email, issuedBy } }: { of: { email: string; issuedBy: string } }) {
  if (issuedBy === email) return null;
  return <div className="muted small">Set up by {issuedBy === 'operator' ? 'whoever runs the server' : issuedBy}</div>;
}

type Session = ResponseOf<'GET /users/:email/sessions'>['sessions'][number];

const SIGN_IN_METHODS = {
  password: 'With a password',
  mail: 'With a link by mail',
  oidc: 'With single sign-on',
  server: 'With a link from the server',
};

function EndSession({ session: { email, id, network, createdAt } }: { session: Session }) {
  return (
    <ConfirmButton
      variant="quiet"
      action="Sign out"
      title="End this session?"
      onConfirm={() => call('DELETE /users/:email/sessions/:id', { params: { email, id } })}
    >
      The browser that signed in from {network} on {formatMoment(createdAt)} is signed out at once.
    </ConfirmButton>
  );
}

export function Sessions({ email }: { email: string }) {
  const query = useRead('GET /users/:email/sessions', { params: { email } });
  const current = useRead('GET /session').data?.id;
  const columns: Column<Session>[] = [
    {
      id: 'method',
      header: 'Signed in',
      kind: 'main',
      cell: (session) => (
        <>
          {SIGN_IN_METHODS[session.method]}
          <Issuer of={session} />
        </>
      ),
    },
    { id: 'network', header: 'From', cell: ({ network }) => network },
    { id: 'began', header: 'Began', cell: ({ createdAt }) => <Time at={createdAt} /> },
    { id: 'ends', header: 'Ends', cell: ({ expiresAt }) => <Time at={expiresAt} /> },
    {
      id: 'actions',
      header: 'Actions',
      kind: 'actions',
      cell: (session) =>
        session.id === current ? <Badge tone="good">This browser</Badge> : <EndSession session={session} />,
    },
  ];
  const empty = <p className="card-body muted">Not signed in anywhere.</p>;
  return (
    <Card title="Sessions" flush>
      <Loaded query={query}>
        {({ sessions }) => (
          <DataTable label="Browsers" rows={sessions} keyOf={({ id }) => id} {...{ columns, empty }} />
        )}
      </Loaded>
    </Card>
  );
}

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

function Tokens({ email }: { email: string }) {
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

function Lines({ about, lines }: { about: string; lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <div className="stack tight">
      <p className="muted">{about}</p>
      <blockquote className="quote">
        <PlainText>{lines.join('\n')}</PlainText>
      </blockquote>
    </div>
  );
}

/** The lines that are remembered as someone's mail signature, if there are any. */
function Signature({ email }: { email: string }) {
  const { signature = [], conditions = [] } = useRead('GET /users/:email/signature', { params: { email } }).data ?? {};
  if (signature.length + conditions.length === 0) return null;
  const forget = (
    <ConfirmButton
      action="Forget"
      title="Forget this signature?"
      onConfirm={() => call('DELETE /users/:email/signature', { params: { email } })}
    >
      The next reply that has these lines will need confirming.
    </ConfirmButton>
  );
  return (
    <Card title="Mail signature" actions={forget}>
      <div className="stack">
        <Lines about="Below the name in a reply, these lines need no confirmation:" lines={signature} />
        <Lines about="These were not confirmed, and are never taken for a signature:" lines={conditions} />
      </div>
    </Card>
  );
}

/** Someone's sessions, tokens and remembered signature, for themselves or for an administrator. */
export function Credentials({ email }: { email: string }) {
  return (
    <>
      <Sessions email={email} />
      <Tokens email={email} />
      <Signature email={email} />
    </>
  );
}
