import { Type } from 'typebox';
import { closeTroubles, FAULTS } from '../../mail/mailboxes/intake.ts';
import { Refusal } from '../../model/problem.ts';
import { Nullable } from '../../model/schema.ts';
import { checkSource, SOURCE, SourceStatusSchema } from '../../model/source.ts';
import { addSource, deleteSource, statusOfSources } from '../../store/inbox/sources.ts';
import { configurationRoutes } from '../configuration-routes.ts';
import { requireFolders } from '../named-folders.ts';
import { notFound } from '../params.ts';
import { route, type ApiParts } from '../route.ts';

const statusOf = ({ db, clock }: ApiParts, names: string[]) => statusOfSources(db, names, new Date(clock()));

async function settingsOf({ registry }: ApiParts, name: string) {
  await registry.refresh();
  const settings = registry.configured(SOURCE).get(name);
  if (!settings) throw notFound('source');
  return settings;
}

export const sourceRoutes = [
  ...configurationRoutes({
    kind: SOURCE,
    plural: 'sources',
    status: { schema: SourceStatusSchema, of: statusOf },
    async accept(_parts, { trx }, name, source) {
      checkSource(source);
      await requireFolders(trx, { '/folder': source.folder });
      await addSource(trx, name);
      if (source.enabled === false) await closeTroubles(trx, name, ['down'], 'dismissed');
      return source;
    },
    async release(_parts, { trx }, name) {
      await deleteSource(trx, name);
      await closeTroubles(trx, name, FAULTS, 'dismissed');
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
    handle: async ({ parts, params }) => ({ body: await parts.sources.test(await settingsOf(parts, params.name)) }),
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
    async handle({ parts, params: { name } }) {
      if ((await settingsOf(parts, name)).enabled === false)
        throw new Refusal('conflict', 'The source is not enabled.');
      const finished = await parts.sources.pollNow(name);
      const status = (await statusOf(parts, [name])).get(name);
      if (!status) throw notFound('source');
      return { body: { finished, status } };
    },
  }),
];
