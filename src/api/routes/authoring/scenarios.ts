import { Type, type Static } from 'typebox';
import { ScenarioFileSchema } from '../../../authoring/scenarios/format.ts';
import { ScenarioReportSchema, type Suite } from '../../../authoring/scenarios/report.ts';
import { ScenarioRunner } from '../../../authoring/scenarios/runner.ts';
import { SimulationSchema } from '../../../authoring/scenarios/simulation.ts';
import { Refusal } from '../../../model/problem.ts';
import { AnyObject, checker, Name, Strict } from '../../../model/schema.ts';
import { Turns } from '../../../runtime/turns.ts';
import { latestScripts } from '../../../store/scripts.ts';
import { route, type ApiParts } from '../../route.ts';
import { TABLE_AUTHORS } from '../scripts.ts';

const WITHIN_MS = 15_000;
const MOST_WAITING = 4;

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

/** One suite plays at a time, so that tests never take more than one core from live work. */
function playRoutes() {
  const turns = new Turns();
  let waiting = 0;

  function inTurn<T>({ limits }: ApiParts, play: (runner: ScenarioRunner) => Promise<T>): Promise<T> {
    if (waiting >= MOST_WAITING) throw new Refusal('overloaded', 'Too many tests are waiting. Try again.');
    waiting++;
    const runner = new ScenarioRunner(limits);
    return turns.take('run', () => play(runner).finally(() => runner.close())).finally(() => waiting--);
  }

  return [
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
        return { body: await inTurn(parts, (runner) => runner.run(suite, { only: body.only, withinMs: WITHIN_MS })) };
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
        return { body: await inTurn(parts, (runner) => runner.simulate(suite, WITHIN_MS)) };
      },
    }),
  ];
}

export const scenariosRoutes = [
  ...playRoutes(),
  route({
    method: 'get',
    path: '/api/authoring/test/schema',
    summary: 'Read the JSON Schema of a scenario file.',
    roles: TABLE_AUTHORS,
    response: AnyObject,
    handle: async () => ({ body: ScenarioFileSchema }),
  }),
];
