import { Route } from 'lucide-react';
import { call } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { collection, Collections } from '../../../settings/collection.tsx';
import { Loaded } from '../../../ui/feedback.tsx';
import { formatCount } from '../../../ui/format.tsx';
import { Fields } from './fields.tsx';
import { Online, TransportStatus } from './status.tsx';
import { bodyOf, fieldAt, TYPES, valuesOf, withKeysKept, type Transport, type Values } from './values.ts';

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
