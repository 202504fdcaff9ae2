import { Type } from 'typebox';
import { ScenarioFileSchema } from '../../../authoring/scenarios/format.ts';
import { ScenarioReportSchema } from '../../../authoring/scenarios/report.ts';
import { runScenarios } from '../../../authoring/scenarios/runner.ts';
import { Refusal } from '../../../model/problem.ts';
import { AnyObject, checker, Name, Strict } from '../../../model/schema.ts';
import { Turns } from '../../../runtime/turns.ts';
import { latestScripts } from '../../../store/scripts.ts';
import { route } from '../../route.ts';
import { TABLE_AUTHORS } from '../scripts.ts';

const WITHIN_MS = 15_000;
const MOST_WAITING = 4;

const checkUse = checker(Type.Array(Name, { maxItems: 50 }));

/** One suite plays at a time, so that tests never take more than one core from live work. */
function playRoute() {
  const turns = new Turns();
  let waiting = 0;
  return route({
    method: 'post',
    path: '/api/authoring/test',
    summary: 'Play scenarios against a table, on a virtual clock. Nothing is stored or sent, or run with privileges.',
    roles: TABLE_AUTHORS,
    body: Strict({
      table: AnyObject,
      tests: ScenarioFileSchema,
      scripts: Type.Optional(
        Type.Record(Type.String(), Type.String(), { description: 'Sources to use in place of stored scripts.' }),
      ),
      only: Type.Optional(Type.String({ description: 'Plays only the scenarios with this in their name.' })),
    }),
    response: ScenarioReportSchema,
    async handle({ parts: { db, limits }, body: { table, tests, scripts, only } }) {
      const names = checkUse(table.use).value ?? [];
      const stored = names.length ? await latestScripts(db, names) : [];
      const sources = { ...Object.fromEntries(stored.map(({ name, source }) => [name, source])), ...scripts };
      if (waiting >= MOST_WAITING) throw new Refusal('overloaded', 'Too many tests are waiting. Try again.');
      waiting++;
      const run = () => runScenarios({ table, tests, scripts: sources }, { only, limits, withinMs: WITHIN_MS });
      return { body: await turns.take('run', run).finally(() => waiting--) };
    },
  });
}

export const scenariosRoutes = [
  playRoute(),
  route({
    method: 'get',
    path: '/api/authoring/test/schema',
    summary: 'Read the JSON Schema of a scenario file.',
    roles: TABLE_AUTHORS,
    response: AnyObject,
    handle: async () => ({ body: ScenarioFileSchema }),
  }),
];
