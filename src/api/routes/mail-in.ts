import { Type, type Static } from 'typebox';
import { administer } from '../../administration/administer.ts';
import { requireFolders } from '../../administration/folders.ts';
import { folderAt } from '../../mail/addresses.ts';
import { acceptMail } from '../../mail/in/accept.ts';
import { RoutingHeaders, Rules } from '../../mail/in/routing-rules.ts';
import { placePolled, placeRecipients, REASONS, routingOf } from '../../mail/in/routing.ts';
import { closeSourceIncidents, SOURCE_PROBLEMS } from '../../mail/mailboxes/intake.ts';
import type { Sources } from '../../mail/mailboxes/sources.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { normalAddress } from '../../model/address.ts';
import type { Limits } from '../../model/limits.ts';
import { HeaderName, ROUTING, RoutingSchema, SITE_ROUTING, type Routing } from '../../model/mail-rules.ts';
import { badValue, Refusal } from '../../model/problem.ts';
import { listOf, Name, Nullable, OneOrMany, Options, Strict } from '../../model/schema.ts';
import { checkSource, SOURCE, SourceStatusSchema } from '../../model/source.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import { addSource, deleteSource, statusOfSources } from '../../store/inbox/sources.ts';
import { saveConfiguration } from '../../store/site.ts';
import { configurationRoutes, type ConfigurationRouteParts } from '../configuration-routes.ts';
import { notFound } from '../params.ts';
import { route, type Route } from '../route.ts';

export interface MailInRouteParts extends ConfigurationRouteParts {
  sinks: Sinks;
  sources: Sources;
  limits: Limits;
  domain: string;
  tokens: ReplyTokens;
}

const Text = Type.String();

const statusOf = ({ db, clock }: MailInRouteParts, names: string[]) => statusOfSources(db, names, new Date(clock()));

async function settingsOf({ registry }: MailInRouteParts, name: string) {
  await registry.refresh();
  const settings = registry.configured(SOURCE).get(name);
  if (!settings) throw notFound('source');
  return settings;
}

const Recipient = Type.String({ maxLength: 1000 });

const Sample = Options({
  envelopeTo: Recipient,
  envelopeFrom: Recipient,
  source: Name,
  from: Text,
  subject: Text,
  headers: Type.Record(Text, OneOrMany(Text), { propertyNames: HeaderName }),
  raw: Type.String({ description: 'A message or its head. The headers that are given apart go in front of it.' }),
  routing: RoutingSchema,
});

const Explanation = Type.Object({
  folders: Type.Array(Text),
  reason: Type.Enum([...REASONS, 'refused']),
  tried: Type.Array(
    Type.Object({
      rule: Text,
      folder: Text,
      failed: Nullable(Type.String({ description: 'The first condition that does not hold. Null for a match.' })),
    }),
  ),
});

const RoutingView = Type.Required(RoutingSchema);
const routingView = ({ mode = 'first', rules = [], catchAll = null }: Routing) => ({ mode, rules, catchAll });

function headingOf({ from, subject, headers, raw = '' }: Static<typeof Sample>): RoutingHeaders {
  const lines = Object.entries({ from, subject, ...headers }).flatMap(([name, values]) =>
    listOf(values).map((value) => `${name}: ${value.replace(/[\r\n]+/g, ' ')}\r\n`),
  );
  // A pasted message may begin with a byte order mark or an empty line, which would end its head.
  return new RoutingHeaders(Buffer.from(lines.join('') + raw.trimStart()));
}

async function explain(
  parts: MailInRouteParts,
  sample: Static<typeof Sample>,
): Promise<Static<typeof Explanation> | undefined> {
  const { registry, domain } = parts;
  const { envelopeTo, envelopeFrom, source } = sample;
  const rules = new Rules(sample.routing ?? routingOf(parts));
  const candidate = { heading: headingOf(sample), envelopeFrom, source };
  if (source !== undefined) {
    if (envelopeTo !== undefined) throw badValue('/envelopeTo', 'cannot go with a source; give a Delivered-To header');
    const settings = registry.configured(SOURCE).get(source);
    if (!settings) throw notFound('source');
    return placePolled(parts, rules, candidate, settings.folder ?? null);
  }
  if (envelopeTo === undefined) throw badValue('/envelopeTo', 'is required, or else a source');
  const address = normalAddress(envelopeTo);
  const folder = await folderAt(registry, domain, address);
  if (folder) return { folders: [folder.name], reason: 'address', tried: [] };
  if (!rules.cover(address, domain)) return { folders: [], reason: 'refused', tried: [] };
  return (await placeRecipients(parts, rules, candidate, [address])).get(address);
}

export const mailInRoutes = (parts: MailInRouteParts): Route[] => [
  route({
    method: 'post',
    path: '/api/mail',
    summary: 'Hand over a raw message, as a relay does. It is durable before the answer, and handled afterwards.',
    roles: ['admin', 'relay'],
    query: Strict({ to: OneOrMany(Text, { description: 'The envelope recipient.' }) }),
    takes: 'message',
    body: Type.Unsafe<Buffer>({ type: 'string', contentMediaType: 'message/rfc822' }),
    status: 202,
    async handle({ query, body }) {
      if (body.length === 0) throw new Refusal('bad_request', 'The message is empty.');
      // A "+" that was not escaped arrives as a space, and no address of ours has one.
      const recipients = listOf(query.to).map((address) => address.replaceAll(' ', '+'));
      await acceptMail(parts, body, recipients, { via: 'api' });
      return {};
    },
  }),
  ...configurationRoutes(parts, {
    kind: SOURCE,
    plural: 'sources',
    status: { schema: SourceStatusSchema, of: (names) => statusOf(parts, names) },
    async accept({ trx }, name, source) {
      checkSource(source);
      await requireFolders(trx, { '/folder': source.folder });
      await addSource(trx, name);
      if (source.enabled === false) await closeSourceIncidents(trx, name, ['down'], 'dismissed');
      return source;
    },
    async release({ trx }, name) {
      await deleteSource(trx, name);
      await closeSourceIncidents(trx, name, SOURCE_PROBLEMS, 'dismissed');
    },
  }),
  route({
    method: 'post',
    path: '/api/sources/:name/test',
    summary: 'Sign in to a source and open its mailbox, even if it is not enabled. No mail is taken or changed.',
    roles: ['admin'],
    response: Type.Object({
      ok: Type.Boolean(),
      error: Nullable(Type.String()),
      messages: Nullable(Type.Integer({ description: 'How many the mailbox holds.' })),
      mailboxes: Type.Array(Type.String(), { description: 'All those of the account.' }),
    }),
    handle: async ({ params }) => ({ body: await parts.sources.test(await settingsOf(parts, params.name)) }),
  }),
  route({
    method: 'post',
    path: '/api/sources/:name/poll',
    summary: 'Poll a source now, and try again what it left. The answer waits up to 10 seconds for the poll to end.',
    roles: ['admin'],
    response: Type.Object({
      finished: Type.Boolean({ description: 'If false, the poll goes on.' }),
      status: SourceStatusSchema,
    }),
    async handle({ params: { name } }) {
      if ((await settingsOf(parts, name)).enabled === false)
        throw new Refusal('conflict', 'The source is not enabled.');
      const finished = await parts.sources.pollNow(name);
      const status = (await statusOf(parts, [name])).get(name);
      if (!status) throw notFound('source');
      return { body: { finished, status } };
    },
  }),
  route({
    method: 'get',
    path: '/api/routing',
    summary: 'Read the routing rules.',
    roles: ['admin'],
    response: RoutingView,
    handle: async () => ({ body: routingView(routingOf(parts)) }),
  }),
  route({
    method: 'put',
    path: '/api/routing',
    summary: 'Replace the routing rules.',
    roles: ['admin'],
    body: RoutingSchema,
    response: RoutingView,
    async handle({ actor, body }) {
      const routing = routingView(body);
      const named = routing.rules.map(({ folder }, index) => [`/rules/${index}/folder`, folder]);
      await administer(parts, actor, async (work) => {
        await requireFolders(work.trx, { ...Object.fromEntries(named), '/catchAll': routing.catchAll });
        // Rules hold no secrets, even about a header that is called "password".
        await saveConfiguration(work.trx, { kind: ROUTING.noun, name: SITE_ROUTING, doc: routing, former: [] });
        work.audit(ROUTING.noun, SITE_ROUTING, routing);
      });
      return { body: routing };
    },
  }),
  route({
    method: 'post',
    path: '/api/routing/test',
    summary: 'Show where a sample message would go and why, by the rules in force or by a draft. Nothing is stored.',
    roles: ['admin'],
    body: Sample,
    response: Explanation,
    handle: async ({ body }) => ({ body: await explain(parts, body) }),
  }),
];
