import { Type } from 'typebox';
import { requireFolders } from '../../administration/folders.ts';
import type { Calls } from '../../connections/calls.ts';
import { leavesUrl } from '../../engine/calls.ts';
import { CONNECTION } from '../../model/connection.ts';
import { badValue } from '../../model/problem.ts';
import { Nullable, Options } from '../../model/schema.ts';
import { callFailures } from '../../store/outbox/outbox.ts';
import { configurationRoutes, type ConfigurationRouteParts } from '../configuration-routes.ts';
import { notFound } from '../params.ts';
import { route, type Route } from '../route.ts';

const Text = Type.String();

const Failures = Type.Object({
  failed: Type.Integer({ description: 'The calls that have failed for good.' }),
  waiting: Type.Integer({ description: 'The calls that have failed so far, and will be tried again.' }),
  last: Nullable(
    Type.Object({ id: Text, at: Text, reply: Text }, { description: 'The latest of those, in the outbox.' }),
  ),
});

export const connectionRoutes = (parts: ConfigurationRouteParts & { calls: Calls }): Route[] => [
  ...configurationRoutes(parts, {
    kind: CONNECTION,
    plural: 'connections',
    async accept({ trx }, _name, connection) {
      parts.calls.check(connection);
      await requireFolders(
        trx,
        Object.fromEntries(connection.folders.map((name, index) => [`/folders/${index}`, name])),
      );
      return connection;
    },
    status: {
      schema: Failures,
      async of(names) {
        const found = new Map(
          (await callFailures(parts.db)).map(({ connection, ...failures }) => [connection, failures]),
        );
        return new Map(names.map((name) => [name, found.get(name) ?? { failed: 0, waiting: 0, last: null }]));
      },
    },
  }),
  route({
    method: 'post',
    path: '/api/connections/:name/test',
    summary: "Send one GET now, with the connection's credentials, and say how it went.",
    roles: ['admin'],
    body: Options({ path: Type.String({ maxLength: 2000, description: "Default: the connection's URL itself." }) }),
    response: Type.Object({ ok: Type.Boolean(), status: Nullable(Type.Integer()), reply: Text, body: Type.Unknown() }),
    async handle({ params, body: { path = '' } }) {
      await parts.registry.refresh();
      const connection = parts.registry.configured(CONNECTION).get(params.name);
      if (!connection) throw notFound('connection');
      if (leavesUrl(path)) throw badValue('/path', "must be below the connection's URL");
      return { body: await parts.calls.test(connection, path) };
    },
  }),
];
