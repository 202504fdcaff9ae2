import { EFFECT_NAMES } from '../../src/engine/scripts.ts';
import { type Client, type Site, startSite } from '../support/site.ts';
import { checkClaims, claimsOf, proseOf } from './pages.ts';

const PAGE = 'docs/scripts.md';
const examples = claimsOf(PAGE);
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

test.each(examples.filter((example) => !areConditions(example)))('the action at $place', ({ lines }) =>
  checkClaims(lines, (action) => play({ action })),
);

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
