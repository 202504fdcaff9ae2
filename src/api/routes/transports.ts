import { Type } from 'typebox';
import type { AdminWork } from '../../administration/administer.ts';
import { withSecretsOpened } from '../../administration/configurations.ts';
import { unqueuedMail } from '../../mail/out/compose/stored.ts';
import { checkTransport, checkUnused } from '../../mail/out/transports/check.ts';
import { DEFAULT, TRANSPORT, type TransportDoc } from '../../mail/out/transports/configuration.ts';
import { withPrivateKeys } from '../../mail/out/transports/dkim.ts';
import { resultsOf } from '../../mail/out/transports/transport.ts';
import { explain, Explanation, statusOf, TransportStatus } from '../../mail/out/transports/transports.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { normalAddress } from '../../model/address.ts';
import { Refusal } from '../../model/problem.ts';
import { Address, listOf, Name, Nullable, Options, Strict } from '../../model/schema.ts';
import { outboxActivity } from '../../store/outbox/lanes.ts';
import { loadConfigurations } from '../../store/site.ts';
import type { Db } from '../../store/sql.ts';
import { configurationRoutes, type ConfigurationRouteParts } from '../configuration-routes.ts';
import type { LocalModeParts } from '../local-mode.ts';
import { route, type Route } from '../route.ts';

export interface TransportRouteParts extends ConfigurationRouteParts, LocalModeParts {
  domain: string;
  tokens: ReplyTokens;
}

const roles = ['admin'];
const Text = Type.String();

const SampleSchema = Strict({
  from: Address,
  to: Type.Union([Address, Type.Array(Address, { maxItems: 100 })]),
  folder: Type.Optional(Name),
  bytes: Type.Optional(Type.Integer({ minimum: 0 })),
  urgent: Type.Optional(Type.Boolean()),
});

const TransportTest = Type.Object({
  ok: Type.Boolean(),
  probes: Type.Array(Type.Object({ transport: Text, fault: Nullable(Text) })),
  mail: Type.Optional(
    Type.Object({ transport: Text, status: Type.Enum(['sent', 'deferred', 'rejected', 'unknown']), reply: Text }),
  ),
});

/** Reads the database under the site's lock, since the registry may not yet know what another node has just stored. */
async function storedTransports(trx: Db): Promise<Map<string, TransportDoc>> {
  const stored = (await loadConfigurations(trx)).filter(({ kind }) => kind === TRANSPORT.noun);
  return new Map(stored.map(({ name, doc }) => [name, doc as TransportDoc]));
}

/** In local mode the built-in transport is a Maildir, in which a backlog would count as sent and reach nobody. */
async function requireNoMailWaiting({ trx, now }: AdminWork): Promise<void> {
  const { lanes } = await outboxActivity(trx, now);
  if (Object.keys(lanes).every((lane) => /^(?:webhook|call):/.test(lane))) return;
  throw new Refusal(
    'conflict',
    'Mail is waiting, and would go to the local Maildir. Put another "default" over this one, or hold that mail first.',
  );
}

async function sendTestMail(parts: TransportRouteParts, name: string, to: string, from = `postmaster@${parts.domain}`) {
  const text = `An administrator of Buckslip at ${parts.domain} sent this to test the transport "${name}".`;
  const mail = await unqueuedMail(parts, 'test', { from, to, subject: 'A test of outgoing mail', text });
  const delivery = await parts.transports.get(name).send(mail);
  return resultsOf({ to: mail.to, delivery }).map(({ transport, status, reply }) => ({ transport, status, reply }))[0];
}

export const transportRoutes = (parts: TransportRouteParts): Route[] => [
  ...configurationRoutes(parts, {
    kind: TRANSPORT,
    plural: 'transports',
    async accept({ trx }, name, doc) {
      const { vault } = parts;
      const stored = await storedTransports(trx);
      checkTransport(name, doc, stored);
      if (!doc.dkim) return doc;
      const former = (await loadConfigurations(trx)).flatMap((one) => one.former as TransportDoc[]);
      const inUse = [stored.get(name), ...stored.values(), ...former].map((other) =>
        withSecretsOpened(vault, other?.dkim ?? {}),
      );
      return { ...doc, dkim: await withPrivateKeys(doc.dkim, inUse) };
    },
    async release(work, name) {
      const { trial } = parts;
      checkUnused(name, await storedTransports(work.trx));
      if (name === DEFAULT && trial) await requireNoMailWaiting(work);
    },
    status: {
      schema: TransportStatus,
      of: async (names) => new Map(names.map((name) => [name, statusOf(parts, name)])),
    },
  }),
  route({
    method: 'get',
    path: '/api/transports/:name/status',
    summary: 'Say how a transport is doing. `default` and `builtin` are always there.',
    roles,
    response: TransportStatus,
    handle: async ({ params }) => ({ body: statusOf(parts, params.name) }),
  }),
  route({
    method: 'post',
    path: '/api/transports/:name/test',
    summary: 'Connect and sign in to a transport, or to all of a classifier. With `to`, send a test mail too.',
    roles,
    body: Options({ to: Address, from: Address }),
    response: TransportTest,
    async handle({ params: { name }, body: { to, from } }) {
      const probes = await parts.transports.probe(name);
      const mail = to === undefined ? undefined : await sendTestMail(parts, name, to, from);
      const ok = probes.every(({ fault }) => fault === null) && (!mail || mail.status === 'sent');
      return { body: { ok, probes, mail } };
    },
  }),
  route({
    method: 'post',
    path: '/api/transports/:name/explain',
    summary: 'Say which way a message would take from here, for each recipient. Nothing is sent.',
    roles,
    body: SampleSchema,
    response: Type.Object({ recipients: Type.Array(Explanation) }),
    async handle({ params, body }) {
      const { transports } = parts;
      const samples = listOf(body.to).map((to) => ({ bytes: 0, ...body, to: normalAddress(to) }));
      return { body: { recipients: samples.map((sample) => explain(transports, params.name, sample)) } };
    },
  }),
];
