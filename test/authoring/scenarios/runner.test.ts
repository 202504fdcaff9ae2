import { ScenarioRunner } from '../../../src/authoring/scenarios/runner.ts';

const runner = new ScenarioRunner();
afterAll(() => runner.close());

const people = { ann: { manager: 'max' }, max: { name: 'Max Meyer' }, dana: {} };
const create = { create: 'Taxi', by: 'ann', fields: { amount: 40 } };
const submit = { name: 'Submit', event: 'onCreate', newState: 'Pending' };
const claims = [
  submit,
  { event: 'onEnter', state: 'Pending', action: 'ask({ to: user(item.createdBy).manager })' },
  { name: 'Approve', event: 'onReceive', state: 'Pending', outcome: 'approve', newState: 'Approved' },
  { name: 'Remind', event: 'onTimer', state: 'Pending', every: '1d', action: 'remind()' },
];

const suiteOf = (rows: object[], steps: object[], table = {}, tests = {}) => ({
  table: { rows, ...table },
  tests: { people, scenarios: [{ name: 'One', steps }], ...tests },
});
const run = (...given: Parameters<typeof suiteOf>) => runner.run(suiteOf(...given));

async function messagesOf(...given: Parameters<typeof suiteOf>) {
  const { errors, scenarios } = await run(...given);
  return [...errors, ...scenarios.flatMap(({ problems }) => problems)].map(({ message }) => message);
}

test.each([
  [{ state: 'Approved' }, 'expected the state to be "Approved", but it is "Pending"'],
  [{ state: null }, 'expected the state to be null, but it is "Pending"'],
  [{ fields: { amount: '40' } }, 'expected amount to be "40", but it is 40'],
  [{ attachments: ['a.pdf'] }, 'expected the list of files to be ["a.pdf"], but it is []'],
  [{ pending: [] }, 'expected to wait for nobody, but it waits for max@example.com'],
  [{ outcome: 'approve' }, 'expected the outcome to be "approve", but it is null'],
  [{ row: 'Approve' }, 'expected "Approve" to fire, but Submit, row 2 fired'],
  [{ row: 'Submitt' }, 'did you mean "Submit"?'],
  [{ result: 'ignored' }, 'expected the result ignored, but it is applied'],
  [{ audit: 'late' }, 'expected the audit trail to say "late"'],
  [{ mail: { to: ['max', 'ann'] } }, 'expected mail to ann@example.com, but mail went to max@example.com'],
  [{ mail: { reason: 'reminder' } }, 'but its reason is "first"'],
  [{ mail: { subject: 'Bus' } }, 'but its subject is'],
  [{ mail: { text: ['Taxi', 'Bus'] } }, '"Bus" is not in'],
  [{ mail: { attachments: ['a.pdf'] } }, 'but its files are []'],
  [{ mail: { count: 2 } }, 'expected 2 mails, but 1 went out'],
  [{ noMail: true }, 'expected no mail, but mail went to max@example.com'],
  [{ noMail: 'max' }, 'expected no mail to max@example.com'],
  [{ refused: 'forbidden' }, 'expected a refusal with forbidden, but it was not refused'],
  [{ incident: 'failed' }, 'but there was none'],
  [{}, 'it expects nothing'],
])('expecting %j fails', async (expected, words) => {
  expect(await messagesOf(claims, [{ ...create, expect: expected }])).toEqual([expect.stringContaining(words)]);
});

test('a transition that no row is named after says so, unless a refusal is expected', async () => {
  const rows = [...claims, { name: 'Withdraw', event: 'onChange', state: 'Pending', manual: true }];
  const step = { transition: 'Withdrew', by: 'ann' };
  expect(await messagesOf(rows, [create, step])).toEqual([
    'the table has no row named "Withdrew"; did you mean "Withdraw"?',
  ]);
  expect(await messagesOf(rows, [create, { ...step, expect: { refused: 'no_matching_row' } }])).toEqual([]);
});

test('an incident that no step expects fails, and the story names the rows passed over', async () => {
  const rejected = { answer: 'reject', by: 'max' };
  const { passed, scenarios, uncovered } = await run(claims, [create, { ...rejected, expect: { state: 'Pending' } }]);
  expect([passed, uncovered.length]).toEqual([false, claims.length]);
  expect(scenarios[0]).toMatchObject({ step: 2, problems: [{ path: '/tests/scenarios/0/steps/1' }] });
  expect(scenarios[0].story).toContain('  passed over Approve: it waits for the outcome approve');
  expect(await messagesOf(claims, [create, { ...rejected, expect: { incident: 'No row takes' } }])).toEqual([]);
});

test.each([
  [{ edit: { amount: 1 }, by: 'ann' }, 'it was refused with no_matching_row'],
  [{ edit: {}, by: 'ann', expect: { refused: 'forbidden' } }, 'but it was refused with no_matching_row'],
  [{ edit: {}, by: 'ann', expect: { refused: { code: 'no_matching_row', text: 'late' } } }, 'that says "late"'],
  [{ reply: 'Approve', by: 'dana' }, 'dana@example.com has no request mail to reply to; it has gone to max'],
  [{ reply: 'Approve', by: 'max', earlier: 1 }, '"earlier" can be 0 at most'],
  [{ wait: '2020-01-01' }, '2020-01-01 is past'],
  [create, 'the item exists already'],
])('the step %j fails', async (step, words) => {
  expect(await messagesOf(claims, [create, step])).toEqual([expect.stringContaining(words)]);
});

test('replies meet the real reader and checks', async () => {
  const ignored = { expect: { result: 'ignored', state: 'Pending' } };
  const steps = [
    create,
    { reply: 'Approve', by: 'max', automatic: 'autoReply', ...ignored },
    { reply: 'Let me see.\n\n> Approve', by: 'max', expect: { result: 'recorded', outcome: null } },
    { reply: 'Approve', by: 'max', verified: false, expect: { mail: { reason: 'confirm' }, audit: 'not be verified' } },
    { reply: 'Approve', by: 'max', subject: 'Lunch', ...ignored },
    { reply: 'Hi Ann,\n\nApproved.\n\nThanks,\nMax', by: 'max', verified: false, expect: { state: 'Approved' } },
  ];
  expect(await messagesOf(claims, steps)).toEqual([]);
});

test('seats move by delegation and by reassignment, and mail that has lost its point stays unsent', async () => {
  const away = { people: { max: { delegate: { to: 'dana', until: '2030-03-04T12:00Z' } } } };
  const asked = { ...create, expect: { pending: 'dana', noMail: 'max' } };
  const returns = { wait: '3h', expect: { mail: { to: 'max' } } };
  const answered = [
    { reply: 'Approve', by: 'dana' },
    { wait: '3h', expect: { noMail: true } },
  ];
  const reassigned = { reassign: { from: 'max', to: 'bo@example.org', external: true }, by: 'dana' };
  expect(await messagesOf(claims, [away, asked, returns])).toEqual([]);
  expect(await messagesOf(claims, [away, asked, ...answered])).toEqual([]);
  const steps = [create, { ...reassigned, expect: { pending: 'bo@example.org' } }];
  expect(await messagesOf(claims, steps, {}, { folder: { managers: ['dana'] } })).toEqual([]);
});

test('a year of reminders fires each on its day', async () => {
  const year = { wait: 'P1Y', expect: { mail: { to: 'max', reason: 'reminder', count: 365 } } };
  expect(await messagesOf(claims, [create, year])).toEqual([]);
});

test('coverage tells rows of one name apart, and counts onEnter and onExit rows', async () => {
  const twins = (row: object) => ['false', 'true'].map((condition) => ({ name: 'Twin', ...row, condition }));
  const rows = [
    submit,
    ...twins({ event: 'onEnter', state: 'Pending', action: 'audit("in")' }),
    ...twins({ event: 'onChange', state: 'Pending' }),
    ...twins({ event: 'onExit', state: 'Pending', action: 'audit("out")' }),
    { event: 'onDelete', state: '*' },
  ];
  const steps = [create, { edit: {}, by: 'ann' }, { delete: true, by: 'ann', expect: { state: null, audit: 'out' } }];
  const { uncovered } = await run(rows, steps);
  expect(uncovered.map(({ path }) => path)).toEqual(['/table/rows/1', '/table/rows/3', '/table/rows/5']);
});

test('a timer loop is stopped, and named', async () => {
  const rows = [submit, { name: 'Spin', event: 'onTimer', state: 'Pending', after: '1s', newState: 'Pending' }];
  const { scenarios } = await run(rows, [create, { wait: '1w', expect: { state: 'Pending' } }]);
  expect(scenarios[0].problems[0].message).toContain('stopped after 10000 timer events in one step (Spin)');
  expect(scenarios[0].story.length).toBeLessThan(20);
});

test('an event that never ends costs its own scenario alone', async () => {
  const fields = { type: 'object', properties: { code: { type: 'string', pattern: '^(a+)+$' } } };
  const scenarios = [`${'a'.repeat(60)}!`, 'a'].map((code) => ({
    name: code,
    steps: [{ wait: '1d' }, { ...create, fields: { code }, expect: { state: 'Pending' } }],
  }));
  const report = await run([submit], [], { fields }, { scenarios });
  expect(report.scenarios).toMatchObject([{ passed: false, step: 2 }, { passed: true }]);
});

test('a suite whose time is up does not pass', async () => {
  const { passed } = await runner.run(suiteOf(claims, [{ ...create, expect: { pending: 'max' } }]), { withinMs: 0 });
  expect(passed).toBe(false);
});

describe('a privileged table', () => {
  const privileged = { mode: 'privileged' };
  const steps = [{ ...create, expect: { fields: { seen: 'undefined' } } }];
  const awaiting = [{ ...submit, action: 'await order()', compensate: 'await cancel()' }];

  test('runs without privileges', async () => {
    const rows = [{ ...submit, action: 'item.fields.seen = typeof globalThis.process' }];
    expect(await run(rows, steps, privileged)).toMatchObject({ passed: true, privileged: true });
  });

  test('refuses an edit that would renew its request, as a server does', async () => {
    const rows = [...claims, { event: 'onChange', state: 'Pending' }];
    const edit = { edit: { amount: 41 }, by: 'ann', expect: { refused: { code: 'conflict', text: 'privileged' } } };
    expect(await messagesOf(rows, [create, edit], privileged)).toEqual([]);
  });

  test('needs a stand-in for await', async () => {
    expect(await messagesOf(awaiting, steps, privileged)).toEqual([expect.stringContaining('{ "Submit": "…" }')]);
    const standIns = { actions: { Submit: 'item.fields.seen = "undefined"' } };
    expect(await messagesOf(awaiting, steps, privileged, { standIns })).toEqual([]);
  });

  test('is alone in taking stand-ins, which must parse and name a row', async () => {
    const pathsOf = async (table: object, actions: object) =>
      (await run([submit], steps, table, { standIns: { actions } })).errors.map(({ path }) => path);
    expect(await pathsOf({}, { Submit: '' })).toEqual(['/tests/standIns']);
    expect(await pathsOf(privileged, { Submit: '(' })).toEqual(['/tests/standIns/actions/Submit']);
    expect(await pathsOf(privileged, { Sumbit: '' })).toEqual(['/tests/standIns/actions/Sumbit']);
  });
});
