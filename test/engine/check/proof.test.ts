import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { decide } from '../../../src/engine/decide.ts';
import { checkTable } from '../../../src/engine/check/check.ts';
import { compileTable } from '../../../src/engine/table/compile.ts';
import { newFolder } from '../../../src/model/folder.ts';
import { actorOf, newUser } from '../../../src/model/user.ts';
import { createQuickJsRunner } from '../../../src/sandbox/quickjs/runner.ts';
import { plainWords } from '../../../src/replies/own-words.ts';

const scripts = await createQuickJsRunner({ runningMs: 20_000 });
const limits = { messageBytes: 2 ** 20, fieldsBytes: 2 ** 20, jsonDepth: 64 };
const folder = { ...newFolder('bills', { managers: ['role:staff'] }), workflow: { name: 'bills', version: 1 } };
// The creator holds the role too. Whoever edits is barred from answering, so the judge only answers.
const [creator, colleague, judge] = ['cy', 'col', 'jo'].map((name) =>
  newUser(`${name}@example.com`, { roles: ['staff'] }),
);
const people = {
  user: (address) => [creator, colleague, judge].find(({ email }) => email === address) ?? null,
  members: () => [],
};
const as = (user) => actorOf(user, { kind: 'mail' });

const state = fc.constantFrom('A', 'B', 'C', 'Z');
const maybe = (...values) => fc.constantFrom(undefined, ...values);
const WRITE = 'item.fields.n += 1';
const ASKS = ['', ', self: true'].map(
  (more) => `ask({ to: [item.createdBy, "${judge.email}"], policy: "any"${more} })`,
);
const GUARDS = ['event.changed.length === 0', 'event.actor !== item.createdBy'];

const row = fc
  .tuple(
    fc.record({
      state: fc.oneof(state, state, fc.constant('*')),
      newState: fc.option(state, { nil: undefined }),
      action: maybe(undefined, undefined, WRITE),
    }),
    fc.oneof(
      fc.record({
        event: fc.constant('onChange'),
        manual: fc.constant(true),
        by: maybe(['role:staff']),
        condition: maybe(...GUARDS, GUARDS.join(' && ')),
      }),
      fc.record({ event: fc.constant('onReceive'), outcome: fc.constantFrom('approve', 'approve', 'reject') }),
      fc.record({ event: fc.constant('onReceive'), outcome: fc.constant('approve'), state: fc.constant('A') }),
      fc.record({ event: fc.constant('onReceive'), by: maybe(['role:staff']), condition: maybe(GUARDS[1]) }),
      fc.record({ event: fc.constant('onTimer'), every: fc.constant('1d') }),
    ),
  )
  .map(([common, own]) => ({ ...common, ...own }));

const CLAIMS = {
  through: { onlyThrough: [{ state: 'B' }, { row: 'r1' }] },
  after: { onlyAfter: { outcome: 'approve', in: 'A' } },
  alone: { notByCreatorAlone: true },
  frozen: { frozen: true },
};

const tables = fc
  .record({
    rows: fc.array(row, { minLength: 4, maxLength: 8 }),
    asks: fc.array(fc.constantFrom(ASKS[0], ...ASKS), { minLength: 4, maxLength: 4 }),
  })
  .map(({ rows, asks }) => ({
    fields: { properties: { n: { type: 'number' } } },
    rows: [
      { name: 'new', event: 'onCreate', by: ['anyone'], condition: 'event.actor === item.createdBy', newState: 'A' },
      ...rows.map((one, i) => ({ name: `r${i + 1}`, ...one })),
      // These give every state a row that leads to it, and never fire.
      ...['B', 'C', 'Z'].map((newState) => ({
        name: 'never',
        event: 'onChange',
        state: 'A',
        manual: true,
        by: [],
        newState,
      })),
      ...['A', 'B', 'C', 'Z'].map((one, i) => ({ event: 'onEnter', state: one, action: asks[i] })),
    ],
  }))
  .map((table) => JSON.parse(JSON.stringify(table)));

function mailFrom(user, verified) {
  const origin = { from: user.email, fromName: null, to: [], cc: [], bcc: [], messageId: null, rawHash: '' };
  const facts = { attachments: [], automatic: null, addressed: true, others: [], hops: 0, evidence: { verified } };
  return {
    type: 'followUp',
    actor: verified ? as(user) : null,
    mail: { origin, subject: '', words: plainWords(''), ...facts },
  };
}

/** Everything that anybody can try, to fire this row. */
function attempts(one, index, item): any[] {
  if (one.event === 'onTimer') return [{ type: 'timer', again: { row: index, enteredAt: item.enteredAt } }];
  if (one.event === 'onChange') {
    const patches = [{}, { fields: { n: item.fields.n + 1 } }];
    return [creator, colleague].flatMap((user) =>
      patches.map((patch) => ({ type: 'change', actor: as(user), patch, transition: { name: one.name } })),
    );
  }
  const answers = [creator, judge].map((user) => ({
    type: 'answer',
    actor: as(user),
    choice: one.outcome,
    comment: '',
    request: item.request.id,
  }));
  return one.outcome ? answers : [mailFrom(creator, true), mailFrom(creator, false), mailFrom(colleague, true)];
}

/** Plays every history on the real engine, and gives the length of the shortest that breaks each claim. */
async function bruteForce(source) {
  const whole = compileTable(source);
  const put = (item, event, index) => {
    // Any condition may be false, so any row may be the first that fits.
    const rowsFor = (kind, at) => whole.rowsFor(kind, at).filter((one) => kind !== 'onReceive' || one.index === index);
    const table = { ...whole, rowsFor };
    const runner = { open: (_, scope) => scripts.open(whole, scope) };
    return decide({
      event: { itemId: 'i', ...event },
      seed: randomUUID(),
      now: 0,
      item,
      folder,
      table,
      people,
      scripts: runner,
      limits,
    });
  };
  const content = { subject: '', text: '', textHash: null, htmlHash: null, attachments: [], fields: { n: 0 } };
  const { item: first } = await put(null, { type: 'create', actor: as(creator), content }, 0);
  const queue = [{ item: first, length: 1, passed: false, approved: false, helped: false, reached: false }];
  const seen = new Set();
  const shortest = {};
  for (const { item, length, ...was } of queue) {
    for (const [index, one] of source.rows.entries()) {
      if (!/^r\d/.test(one.name ?? '') || ![item.state, '*'].includes(one.state)) continue;
      for (const event of attempts(one, index, item)) {
        const { item: next, entry } = await put(item, event, index);
        if (entry.result !== 'applied') continue;
        const entered = next.enteredAt === item.enteredAt ? null : next.state;
        const edited = next.fields.n !== item.fields.n;
        const approves = entry.details.answer?.outcome === 'approve' && item.state === 'A';
        const now = {
          passed: was.passed || entered === 'B' || entry.row === 'r1',
          approved: (was.approved || approves) && !edited && entered !== 'A',
          helped: was.helped || (entry.actor !== null && entry.actor !== creator.email),
          reached: was.reached || entered === 'Z',
        };
        const breaks = entered === 'Z' ? { through: !now.passed, after: !now.approved, alone: !now.helped } : {};
        for (const [claim, is] of Object.entries({ ...breaks, frozen: was.reached && edited }))
          if (is) shortest[claim] ??= length + 1;
        const key = JSON.stringify([next.state, next.request.status, now]);
        if (!seen.has(key)) queue.push({ item: next, length: length + 1, ...now });
        seen.add(key);
      }
    }
  }
  return shortest;
}

test('the prover refuses what the engine can be made to do, by a path no longer, and nothing else', async () => {
  const tally = Object.fromEntries(
    Object.keys(CLAIMS).map((claim) => [claim, { proved: 0, broken: 0, overcautious: 0 }]),
  );
  await fc.assert(
    fc.asyncProperty(tables, async (table) => {
      const played = await bruteForce(table);
      for (const [claim, rule] of Object.entries(CLAIMS)) {
        const { errors } = checkTable({ ...table, rules: [{ state: 'Z', ...rule }] });
        expect(errors.map(({ path }) => path)).toEqual(errors.length ? ['/rules/0'] : []);
        const found = errors[0] ? errors[0].message.split('→').length - 1 : Infinity;
        expect(found).toBeLessThanOrEqual(played[claim] ?? Infinity);
        tally[claim][found === Infinity ? 'proved' : played[claim] ? 'broken' : 'overcautious'] += 1;
      }
    }),
    { seed: 5, numRuns: 40 },
  );
  for (const { proved, broken, overcautious } of Object.values(tally)) {
    expect(Math.min(proved, broken)).toBeGreaterThan(5);
    expect(overcautious).toBe(0);
  }
}, 60_000);
