import type { Dice } from './dice.ts';
import type { Plan, Policy, State } from './model.ts';

export const PEOPLE = ['ann', 'bob', 'cy', 'di'].map((name) => `${name}@example.com`);
export const CLERK = 'clerk@example.com';
export const WATCHER = 'watcher@example.com';
export const MOVES = ['Next', 'Aside', 'Back'];
export const ARCHIVE = { rows: [{ event: 'onCreate', newState: 'Filed' }] };

export function randomPlan(dice: Dice): Plan {
  const names = Array.from({ length: 2 + dice.below(3) }, (_, index) => `Stage${index}`);
  const state = (next: string, asks: boolean): State => {
    const to = dice.shuffled(PEOPLE).slice(dice.below(PEOPLE.length));
    const policy = dice.pick<Policy>(['all', 'any', 'most', { quorum: 1 + dice.below(to.length) }]);
    const approve = next === names[0] ? 'Approved' : dice.pick([next, 'Approved']);
    return {
      moves: { Next: next, [dice.pick(MOVES.slice(1))]: dice.pick(names) },
      timers: [1, 2, 3].filter(() => dice.oneIn(2)).map((days) => ({ days, to: dice.pick([undefined, ...names]) })),
      ask: asks ? { to, policy, approve, reject: dice.pick(names) } : undefined,
      copies: dice.oneIn(3),
    };
  };
  const stages = names.map((name, index) => {
    const next = names[(index + 1) % names.length];
    return [name, state(next, index === 0 || next === names[0] || dice.oneIn(2))];
  });
  return { ...Object.fromEntries(stages), Approved: { moves: { Back: names[0] }, timers: [], copies: true } };
}

function rowsOf(state: string, { moves, timers, ask, copies }: State): object[] {
  const terms = ask && JSON.stringify({ to: ask.to, policy: ask.policy, covers: ['terms'] });
  const onEnter = [
    `note('${state}');`,
    "const step = item.fields.key + ' step ' + item.fields.log.length + '.';",
    `mail({ to: '${WATCHER}', subject: step, text: step });`,
    ask ? `ask({ ...${terms}, subject: step });` : '',
    copies ? "copyTo('archive');" : '',
  ];
  const heard = { event: 'onReceive', action: "note(reply.from + ' ' + reply.choice)" };
  const outcomes = ['approve', 'reject'].map((outcome) => ({ ...heard, outcome, newState: ask?.[outcome] }));
  return [
    { event: 'onEnter', action: onEnter },
    ...Object.entries(moves).map(([name, newState]) => ({ name, event: 'onChange', manual: true, newState })),
    // The run keeps to the mornings, so half a day less than whole days leaves no doubt on which day a timer fires.
    ...timers.map(({ days, to }) => ({
      event: 'onTimer',
      after: `${days * 24 - 12}h`,
      action: "note('timer')",
      newState: to,
    })),
    ...(ask ? [...outcomes, { ...heard, condition: 'reply.choice !== null' }] : []),
  ].map((row) => ({ ...row, state }));
}

export const tableOf = (plan: Plan) => ({
  script: 'const note = (word) => item.fields.log.push(word);',
  rows: [
    {
      event: 'onCreate',
      newState: Object.keys(plan)[0],
      action: "item.fields = { key: item.subject, terms: 'first-terms', log: [] }",
    },
    ...Object.entries(plan).flatMap(([name, state]) => rowsOf(name, state)),
    { name: 'Stamp', event: 'onChange', state: '*', manual: true, action: "note('stamp')" },
    { name: 'File', event: 'onChange', state: '*', manual: true, action: "moveTo('archive')" },
    { event: 'onChange', state: '*', action: "note('edit')" },
    { event: 'onDelete', state: '*' },
  ],
});
