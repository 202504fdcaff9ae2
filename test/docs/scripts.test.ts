import { EFFECT_NAMES } from '../../src/engine/scripts.ts';
import { type Client, type Site, startSite } from '../support/site.ts';
import { blocksOf, proseOf } from './pages.ts';

const PAGE = 'docs/scripts.md';
/** A line of an example may end in the value that it gives, or the error. */
const CLAIM = /^(?<code>.*); \/\/ (?:→ (?<value>.*)|error: (?<error>.*))$/;

const examples = blocksOf(PAGE, 'js').map(({ place, code }) => ({
  place,
  lines: code
    .trim()
    .split('\n')
    .map((line) => CLAIM.exec(line)?.groups ?? { code: line }),
}));
const areConditions = ({ lines }) => lines[0].code === '// Each line is a condition.';

let site: Site;
let ann: Client;
let max: Client;
beforeAll(async () => {
  site = await startSite();
  max = await site.user({ roles: ['approver'] }, 'max@example.com');
  ann = await site.user({ manager: max.email }, 'ann@example.com');
});
afterAll(() => site.close());

/** Plays the scene that the page describes, with these scripts in the row that takes the answer. */
async function play(scripts: object) {
  const folder = await site.folder({
    rows: [
      { event: 'onCreate', action: 'ask({ to: user(item.createdBy).manager })', newState: 'Pending' },
      { event: 'onReceive', state: 'Pending', outcome: 'approve', newState: 'Approved', ...scripts },
    ],
  });
  const { id } = await ann.submit(folder, { subject: 'Taxi <airport>', fields: { amount: 84 } });
  await max.call('POST', `/api/items/${id}/answers`, { choice: 'approve', comment: 'Fine.' });
  return (await site.admin.trail(id))[1];
}

test.each(examples.filter((example) => !areConditions(example)))('the action at $place', async ({ lines }) => {
  const sound = lines.filter(({ error }) => !error);
  const action = sound.map(({ code, value }) => (value ? `audit('value', [${code}]);` : code));
  const { result, reason, notes = [] } = await play({ action });
  expect({ result, reason }).toEqual({ result: 'applied' });
  expect(notes.filter(({ text }) => text === 'value').map(({ data }) => data[0])).toEqual(
    sound.filter(({ value }) => value).map(({ value }) => JSON.parse(value)),
  );

  for (const { code, error } of lines.filter((line) => line.error)) {
    expect((await play({ action: [...action, code] })).reason).toContain(error);
  }
});

const conditions = examples.filter(areConditions).flatMap(({ lines }) => lines.slice(1));

test.each(conditions)('the condition $code', async ({ code, value, error }) => {
  const expected = error
    ? { result: 'failed', reason: expect.stringContaining(error) }
    : { result: JSON.parse(value) ? 'applied' : 'recorded' };
  expect(await play({ condition: code })).toMatchObject(expected);
});

test('the page names every effect and property', async () => {
  const action = "audit('keys', [item, event, reply, request, user(event.actor)].flatMap(Object.keys))";
  const [{ data: properties }] = (await play({ action })).notes;
  const quoted = proseOf(PAGE).match(/`[^`\n]+`/g)!;
  const named = quoted.flatMap((code) => code.match(/\w+/g) ?? []);
  expect([...EFFECT_NAMES, ...properties].filter((name) => !named.includes(name))).toEqual([]);
});
