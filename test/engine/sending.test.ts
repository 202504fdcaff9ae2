import { randomUUID } from 'node:crypto';
import { decideAlone } from '../../src/authoring/decide-alone.ts';
import { checkRoutes, checkEffects } from '../../src/authoring/scenarios/expectations.ts';
import { compileTable } from '../../src/engine/table/compile.ts';
import { newFolder } from '../../src/model/folder.ts';
import { DEFAULT_LIMITS } from '../../src/model/limits.ts';
import { createQuickJsRunner } from '../../src/sandbox/quickjs/runner.ts';

const scripts = await createQuickJsRunner({ runningMs: 20_000 });
const actor = { email: 'ann@example.com', aliases: [], roles: [], credential: { kind: 'mail' } };
const content = { subject: 'Taxi', text: '', textHash: null, htmlHash: null, fields: {}, attachments: [] };

/** Creates an item by this action. `remind` then fires its reminder. */
async function created(action: string, more = {}): Promise<any> {
  const rows = [
    { event: 'onCreate', action, newState: 'Open' },
    { event: 'onChange', state: 'Open', action: 'remind()' },
  ];
  const setting = {
    folder: { ...newFolder('claims', {}), workflow: { name: 'claims', version: 1 } },
    table: compileTable({ rows }),
    people: { user: () => null, members: () => [] },
    endpoints: { otherThan: (name: string) => (name === 'ledger' ? undefined : ['ledger']) },
    ...{ now: 0, scripts, limits: DEFAULT_LIMITS, privilegedAuthors: [] },
  };
  const put = (item, event) =>
    decideAlone({ ...setting, seed: randomUUID(), item, event: { itemId: 'a', actor, ...event } });
  const outcome = await put(null, { type: 'create', folder: 'claims', content, ...more });
  return { ...outcome, remind: (item) => put(item, { type: 'change', patch: {} }) };
}

test('a quiet event sends nothing and says what, and the first reminder is the first request', async () => {
  const action = "ask({ to: 'max@example.com' }); mail({ to: item.from, text: 'Hi' }); webhook('ledger')";
  const { item, entry, letters, calls, remind } = await created(action, { quiet: true });
  expect([letters, calls, entry.details.asked, item.request.status]).toEqual([[], [], undefined, 'open']);
  expect(entry.details.withheld.map(({ kind, to }) => `${kind} ${to}`)).toEqual([
    'request max@example.com',
    'notice ann@example.com',
    'webhook ledger',
  ]);
  const first = await remind(item);
  const second = await remind(first.item);
  expect([first, second].map((one) => one.letters[0].letter.reason)).toEqual(['first', 'reminder']);
});

test('a digest is a letter for each person', async () => {
  const { letters } = await created(
    "mail({ to: 'a@example.com', bcc: 'b@example.com', text: 'Hi', digest: '1h', delay: '1s' })",
  );
  expect(letters).toMatchObject(
    ['a', 'b'].map((name) => ({ sendAt: 1000, letter: { to: [`${name}@example.com`], bcc: [], digestMs: 3_600_000 } })),
  );
});

test('a call is audited, is no mail, and can be expected by a scenario', async () => {
  const decision = await created("webhook('ledger', { total: 9, by: item.from }); copyTo('archive')");
  expect([decision.entry.details.webhooks, decision.letters]).toEqual([['ledger'], []]);
  const misses = (expected) =>
    [...checkEffects(expected, [decision]), ...checkRoutes(expected, [decision])].map(({ path }) => path);
  expect(misses({ webhooks: [{ name: 'ledger', data: { total: 9 } }], copiedTo: 'archive', movedTo: null })).toEqual(
    [],
  );
  expect(misses({ webhooks: [{ name: 'ledger', data: { total: 8 } }] })).toEqual(['/expect/webhooks/0/data']);
  expect(misses({ webhooks: [], movedTo: 'archive', copiedTo: [] })).toHaveLength(3);
});

test.each([
  ["webhook('ledgr')", 'script_error', 'did you mean "ledger"?'],
  ["webhook('ledger', 'x'.repeat(2 ** 20))", 'script_limit', 'larger than'],
  ["mail({ to: item.from, digest: 'daily' })", 'script_error', 'digest must be a duration'],
])('%s is refused', async (action, code, detail) => {
  expect((await created(action)).problem).toMatchObject({ code, detail: expect.stringContaining(detail) });
});
