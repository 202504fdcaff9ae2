import { call, type ResponseOf } from '../api/call.ts';
import { useRead } from '../api/hooks.ts';
import { ConfirmButton } from '../ui/confirm-button.tsx';
import { DataTable, type Column } from '../ui/data-table.tsx';
import { Badge, Loaded } from '../ui/feedback.tsx';
import { formatMoment, Time } from '../ui/format.tsx';
import { Card } from '../ui/page.tsx';
import { Issuer } from './issuer.tsx';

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
