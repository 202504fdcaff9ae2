import { Type, type Static } from 'typebox';
import { ScenarioFileSchema } from '../../../authoring/scenarios/format.ts';
import { ScenarioReportSchema, SimulationSchema, type Suite } from '../../../authoring/scenarios/report.ts';
import { Bench } from '../../../authoring/scenarios/runner.ts';
import { AnyObject, checker, Name, Strict } from '../../../model/schema.ts';
import { latestScripts } from '../../../store/site.ts';
import { route, type ApiParts } from '../../route.ts';
import { TABLE_AUTHORS } from '../scripts.ts';

const WITHIN_MS = 15_000;

const checkUse = checker(Type.Array(Name, { maxItems: 50 }));

const SuiteBody = Strict({
  table: AnyObject,
  tests: ScenarioFileSchema,
  scripts: Type.Optional(
    Type.Record(Type.String(), Type.String(), { description: 'Sources to use in place of stored scripts.' }),
  ),
});

async function suiteOf({ db }: ApiParts, { table, tests, scripts }: Static<typeof SuiteBody>): Promise<Suite> {
  const names = checkUse(table.use).value ?? [];
  const stored = names.length ? await latestScripts(db, names) : [];
  return {
    table,
    tests,
    scripts: { ...Object.fromEntries(stored.map(({ name, source }) => [name, source])), ...scripts },
  };
}

/** Each server has its own. */
const benches = new WeakMap<ApiParts, Bench>();

function benchOf(parts: ApiParts): Bench {
  if (!benches.has(parts)) benches.set(parts, new Bench(parts.limits));
  return benches.get(parts)!;
}

export const scenariosRoutes = [
  route({
    method: 'post',
    path: '/api/authoring/test',
    summary: 'Play scenarios against a table, on a virtual clock. Nothing is stored or sent, or run with privileges.',
    roles: TABLE_AUTHORS,
    body: Strict({
      ...SuiteBody.properties,
      only: Type.Optional(Type.String({ description: 'Plays only the scenarios with this in their name.' })),
    }),
    response: ScenarioReportSchema,
    async handle({ parts, body }) {
      const suite = await suiteOf(parts, body);
      return {
        body: await benchOf(parts).use((runner) => runner.run(suite, { only: body.only, withinMs: WITHIN_MS })),
      };
    },
  }),
  route({
    method: 'post',
    path: '/api/authoring/simulate',
    summary: 'Play the first scenario as a test would, and tell what each step did: its rows, mail and timers.',
    roles: TABLE_AUTHORS,
    body: SuiteBody,
    response: SimulationSchema,
    async handle({ parts, body }) {
      const suite = await suiteOf(parts, body);
      return { body: await benchOf(parts).use((runner) => runner.simulate(suite, WITHIN_MS)) };
    },
  }),
  route({
    method: 'get',
    path: '/api/authoring/test/schema',
    summary: 'Read the JSON Schema of a scenario file.',
    roles: TABLE_AUTHORS,
    response: AnyObject,
    handle: async () => ({ body: ScenarioFileSchema }),
  }),
];
