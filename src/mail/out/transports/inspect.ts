import { Type, type Static } from 'typebox';
import { Nullable } from '../../../model/schema.ts';
import type { MailParts } from '../../parts.ts';
import { Channel } from './channel.ts';
import type { Sample } from './classifier.ts';
import type { Transports } from './transports.ts';

const [Text, Count] = [Type.String(), Type.Integer()];

export const TransportStatus = Type.Object(
  {
    online: Type.Boolean({ description: 'No outage is known. A classifier is online while each rule has a way out.' }),
    lastFault: Nullable(Type.Object({ at: Text, message: Text })),
    counts: Type.Object(
      { sent: Count, deferred: Count, rejected: Count, unknown: Count, faults: Count },
      { description: "Recipients by fate, and messages that met a fault. A classifier's are its transports' sums." },
    ),
    dkimRecords: Type.Array(Type.Object({ name: Text, value: Text }), { description: 'The TXT records to publish.' }),
  },
  { description: 'As the node that answers has seen it since its start.' },
);

export const Explanation = Type.Object({
  to: Text,
  transport: Type.String({ description: 'The one that would be tried first.' }),
  online: Type.Boolean({ description: 'False: the mail would wait.' }),
  steps: Type.Array(
    Type.Object({
      classifier: Text,
      rule: Type.Integer({ description: 'Counting from 0.' }),
      offline: Type.Array(Text, { description: 'Those of the rule that were passed over.' }),
      use: Text,
    }),
  ),
});

type Inspected = Pick<MailParts, 'tokens'> & { transports: Transports };

function isOnline(transports: Transports, name: string, known = new Map<string, boolean>()): boolean {
  const transport = transports.get(name);
  if (transport instanceof Channel) return transport.health.fault === undefined;
  const online =
    known.get(name) ?? transport.choices.every((use) => use.some((one) => isOnline(transports, one, known)));
  known.set(name, online);
  return online;
}

export function statusOf({ transports, tokens }: Inspected, name: string): Static<typeof TransportStatus> {
  const channels = [...transports.channelsOf(name).values()];
  const sum = (key: keyof Channel['history']['counts']) => channels.reduce((n, one) => n + one.history.counts[key], 0);
  const [last] = channels.flatMap(({ health }) => health.lastFault ?? []).sort((a, b) => b.at.localeCompare(a.at));
  return {
    online: isOnline(transports, name),
    // A server's reply may repeat the Message-ID or the Reply-To.
    lastFault: last ? { ...last, message: tokens.mask(last.message) } : null,
    counts: {
      sent: sum('sent'),
      deferred: sum('deferred'),
      rejected: sum('rejected'),
      unknown: sum('unknown'),
      faults: sum('faults'),
    },
    dkimRecords: channels.flatMap(({ signer }) => signer.records()),
  };
}

/** The way that mail would take now, and why. */
export function explain(transports: Transports, name: string, sample: Sample): Static<typeof Explanation> {
  const transport = transports.get(name);
  if (transport instanceof Channel) {
    return { to: sample.to, transport: transport.name, online: isOnline(transports, name), steps: [] };
  }
  const { index, use } = transport.ruleFor(sample);
  const ways = use.map((next) => ({ next, way: explain(transports, next, sample) }));
  const { next, way } = ways.reduce((chosen, other) => (!chosen.way.online && other.way.online ? other : chosen));
  const step = { classifier: name, rule: index, offline: use.slice(0, use.indexOf(next)), use: next };
  return { ...way, steps: [step, ...way.steps] };
}
