import { Type } from 'typebox';
import { causeFor, pathsOf, targetOf, timesOf, WATCH } from '../../archive/watch-settings.ts';
import { Nullable } from '../../model/schema.ts';
import { closeIncident } from '../../store/incidents.ts';
import { removeWatch, wantWatch, watchStates } from '../../store/archive.ts';
import { configurationRoutes } from '../configuration-routes.ts';
import { notFound } from '../params.ts';
import { route } from '../route.ts';

const Count = (description: string) => Type.Integer({ description });

const Run = Type.Object({
  at: Type.String(),
  imported: Count('Documents and messages.'),
  present: Count('Documents and messages that it read, and that the folder already had.'),
  waiting: Count('Files that are not yet still.'),
  refused: Count('Files that lie there and are not imported, from this run or an earlier one.'),
  problems: Type.Array(Type.String(), { description: 'What stopped the run, and the first files that are refused.' }),
});

export const watchRoutes = [
  ...configurationRoutes({
    kind: WATCH,
    plural: 'watches',
    async accept({ importRoot, registry }, { trx, now }, name, watch) {
      timesOf(watch);
      await pathsOf(importRoot, watch);
      await targetOf(trx, registry, watch);
      await wantWatch(trx, name, now);
      return watch;
    },
    async release(_parts, { trx }, name) {
      await removeWatch(trx, name);
      await closeIncident(trx, { cause: causeFor(name) }, 'dismissed');
    },
    status: {
      schema: Type.Object({ running: Type.Boolean(), nextRunAt: Type.String(), lastRun: Nullable(Run) }),
      of: async ({ db, clock }, names) =>
        new Map((await watchStates(db, names, new Date(clock()))).map(({ id, ...state }) => [id, state])),
    },
  }),
  route({
    method: 'post',
    path: '/api/watches/:name/run',
    summary: 'Look at a watched directory now, and try again what was refused. Its status shows the result.',
    roles: ['admin'],
    status: 202,
    async handle({ parts: { db, clock, registry }, params: { name } }) {
      await registry.refresh();
      if (!registry.configured(WATCH).has(name)) throw notFound('watch');
      await wantWatch(db, name, new Date(clock()));
      return {};
    },
  }),
];
