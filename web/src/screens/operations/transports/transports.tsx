import { Route } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call, type ResponseOf } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { useMe } from '../../../api/session.ts';
import { collection, Collections } from '../../../settings/collection.tsx';
import { ExactInput } from '../../../settings/fields.tsx';
import { StatusCard, type CheckResult } from '../../../settings/status-card.tsx';
import { Button } from '../../../ui/button.tsx';
import { Copyable } from '../../../ui/copy.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Badge, Loaded, Note } from '../../../ui/feedback.tsx';
import { Form } from '../../../ui/form.tsx';
import { formatCount, Time } from '../../../ui/format.tsx';
import { Facts } from '../../../ui/page.tsx';
import { Fields } from './fields.tsx';
import { bodyOf, fieldAt, TYPES, valuesOf, withKeysKept, type Transport, type Values } from './values.ts';

type Status = ResponseOf<'GET /transports/:name/status'>;

const Online = ({ status }: { status?: Status }) =>
  status?.online ? <Badge tone="good">No fault known</Badge> : <Badge tone="bad">Offline</Badge>;

async function test(name: string, body: { to?: string; from?: string } = {}): Promise<CheckResult> {
  const { ok, probes, mail } = await call('POST /transports/:name/test', { params: { name }, body });
  const lines = probes.map(({ transport, fault }) => `${transport}: ${fault ?? 'ready to take mail.'}`);
  if (mail)
    lines.push(
      `The mail was ${mail.status === 'sent' ? 'sent' : 'not confirmed as sent'} by ${mail.transport}: ${mail.reply}`,
    );
  return [
    ok ? 'good' : 'bad',
    <p key="lines" className="prose">
      {lines.join('\n')}
    </p>,
  ];
}

function TestMail({ name, onClose }: { name: string; onClose(this: void): void }) {
  const form = useForm({ defaultValues: { to: useMe().email, from: '' } });
  const [result, setResult] = useState<CheckResult>();
  return (
    <Dialog title="Send a test mail" onClose={onClose}>
      <Form
        form={form}
        submit="Send"
        onSubmit={({ to, from }) => test(name, { to, from: from || undefined }).then(setResult)}
      >
        <ExactInput name="to" label="To" inputMode="email" required />
        <ExactInput name="from" label="From" inputMode="email" placeholder="The postmaster" />
        <div className="verdict" aria-live="polite">
          {result && <Note tone={result[0]}>{result[1]}</Note>}
        </div>
      </Form>
    </Dialog>
  );
}

export function TransportStatus({ name, title, status }: { name: string; title?: string; status?: Status }) {
  const [isMailing, setMailing] = useState(false);
  if (!status) return null;
  const { counts, lastFault, dkimRecords } = status;
  const tally = Object.entries(counts).filter(([outcome, count]) => count > 0 || outcome === 'sent');
  const mail = <Button onClick={() => setMailing(true)}>Send a test mail</Button>;
  return (
    <StatusCard title={title} checks={{ Test: () => test(name) }} actions={mail}>
      <Facts
        of={[
          ['State', <Online key="state" status={status} />],
          [
            'Since this node started',
            tally
              .map(([outcome, count]) => `${formatCount(count)} ${outcome === 'faults' ? 'met a fault' : outcome}`)
              .join(', '),
          ],
          [
            'Last fault',
            lastFault && (
              <>
                {lastFault.message}{' '}
                <span className="muted">
                  (<Time at={lastFault.at} />)
                </span>
              </>
            ),
          ],
        ]}
      />
      {dkimRecords.map((record, index) => (
        <div key={index} className="stack tight">
          <h3>Publish this TXT record in the DNS</h3>
          <Copyable label="record’s name" text={record.name} />
          <Copyable label="record’s value" text={record.value} />
        </div>
      ))}
      {isMailing && <TestMail name={name} onClose={() => setMailing(false)} />}
    </StatusCard>
  );
}

const transports = collection<Transport, Values>({
  key: 'transport',
  noun: 'transport',
  heading: 'Transports',
  icon: Route,
  purpose: 'Until there is one named “default”, all mail leaves the built-in way.',
  list: async () => (await call('GET /transports')).transports,
  read: (name) => call('GET /transports/:name', { params: { name } }),
  put: (name, body) => call('PUT /transports/:name', { params: { name }, body: withKeysKept(body) }),
  removal: {
    effect:
      'Its password and signing keys are lost. Without a transport named “default”, all mail leaves the built-in way.',
    remove: (name) => call('DELETE /transports/:name', { params: { name } }),
  },
  valuesOf,
  bodyOf,
  fieldAt,
  summary: ({ type, host, description }) => [host ?? TYPES[type], description].filter(Boolean).join(' · '),
  columns: [
    { id: 'sent', header: 'Sent', kind: 'number', cell: ({ status }) => formatCount(status?.counts.sent ?? 0) },
    { id: 'state', header: 'State', cell: ({ status }) => <Online status={status} /> },
  ],
  Status: ({ doc }) => <TransportStatus name={doc.name} status={doc.status} />,
  Fields,
});

function BuiltIn() {
  const query = useRead('GET /transports/:name/status', { params: { name: 'builtin' } }, { refetchInterval: 10_000 });
  return (
    <Loaded query={query}>{(status) => <TransportStatus name="builtin" title="Built in" status={status} />}</Loaded>
  );
}

export default function Transports() {
  return (
    <Collections
      title="Transports"
      subtitle="The ways out for mail. The one named “default” takes all of it."
      of={[transports]}
    >
      <BuiltIn />
    </Collections>
  );
}
