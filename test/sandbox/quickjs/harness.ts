import { createQuickJsRunner } from '../../../src/sandbox/quickjs/runner.ts';

export const NOW = Date.parse('2027-07-01T12:00:00Z');

export const programOf = (rows, script?) => ({
  script,
  rows: rows.map((row, index) => ({
    index,
    name: `R${index}`,
    label: `R${index}`,
    event: 'onCreate',
    states: [],
    edits: [],
    ...row,
  })),
});

export const scopeOf = ({ fields = { amount: 20, list: [3, 1, 2] }, ...more }: any = {}) => ({
  seed: '0198c0de-0000-7000-8000-000000000001',
  now: NOW,
  item: {
    id: 'i1',
    state: 'Pending',
    createdBy: 'ann@example.test',
    to: ['claims@example.test'],
    subject: 'Taxi',
    fields,
    readers: [],
    authors: [],
    attachments: [],
  },
  event: { type: 'onChange', changed: ['amount'] },
  text: () => 'To the station',
  previous: () => ({ fields: { amount: 10 } }),
  reply: () => ({ choice: 'reject', attachments: [{ filename: 'a.pdf' }] }),
  request: () => null,
  user: (address) => (address === 'bob@example.test' ? { email: address, roles: ['finance'] } : null),
  ...more,
});

/** Runs every script of every row, as one event. It gives the results, or the problem that stopped it. */
export async function runEvent(runner, program, scope = scopeOf()) {
  try {
    const session = await runner.open(program, scope);
    const values: unknown[] = [];
    for (const row of program.rows) {
      if (row.condition !== undefined) values.push(session.condition(row, 'Done'));
      if (row.action !== undefined) session.action(row, 'Done');
      if (row.at !== undefined) values.push(session.dueAt(row, 'Done'));
    }
    return { values, ...session.results() };
  } catch (error: any) {
    if (!error.problem) throw error;
    return error.problem;
  }
}

// Long enough that a busy machine fails no test.
export const runner = await createQuickJsRunner({ runningMs: 20_000 });

export const run = (rows, { script, ...scope }: any = {}) =>
  runEvent(runner, programOf([rows].flat(), script), scopeOf(scope));

/** The value of an expression in an action, as JSON. */
export async function valueOf(expression, options?) {
  const result = await run({ action: `audit(${expression})` }, options);
  if (result.code) throw new Error(result.detail);
  return result.effects[0].args[0];
}
