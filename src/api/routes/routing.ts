import { Type, type Static } from 'typebox';
import { administer } from '../../administration/administer.ts';
import { folderAt } from '../../mail/addresses.ts';
import { Heading, Rules } from '../../mail/in/routing-rules.ts';
import { placePolled, placeRecipients, REASONS, routingOf } from '../../mail/in/routing.ts';
import { normalAddress } from '../../model/address.ts';
import { HeaderName, ROUTING, RoutingSchema, SITE_ROUTING, type Routing } from '../../model/mail-rules.ts';
import { badValue } from '../../model/problem.ts';
import { listOf, Name, Nullable, OneOrMany, Options } from '../../model/schema.ts';
import { SOURCE } from '../../model/source.ts';
import { saveConfiguration } from '../../store/site.ts';
import { requireFolders } from '../named-folders.ts';
import { notFound } from '../params.ts';
import { route, type ApiParts } from '../route.ts';

const Text = Type.String();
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

function headingOf({ from, subject, headers, raw = '' }: Static<typeof Sample>): Heading {
  const lines = Object.entries({ from, subject, ...headers }).flatMap(([name, values]) =>
    listOf(values).map((value) => `${name}: ${value.replace(/[\r\n]+/g, ' ')}\r\n`),
  );
  // A pasted message may begin with a byte order mark or an empty line, which would end its head.
  return new Heading(Buffer.from(lines.join('') + raw.trimStart()));
}

async function explain(
  parts: ApiParts,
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

export const routingRoutes = [
  route({
    method: 'get',
    path: '/api/routing',
    summary: 'Read the routing rules.',
    roles: ['admin'],
    response: RoutingView,
    handle: async ({ parts }) => ({ body: routingView(routingOf(parts)) }),
  }),
  route({
    method: 'put',
    path: '/api/routing',
    summary: 'Replace the routing rules.',
    roles: ['admin'],
    body: RoutingSchema,
    response: RoutingView,
    async handle({ parts, actor, body }) {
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
    handle: async ({ parts, body }) => ({ body: await explain(parts, body) }),
  }),
];
