// CPU time to check a 500-row table and prove its rules, cold and warm. Run: node bench/check.js
const cpuMs = () => Math.round((process.cpuUsage().user + process.cpuUsage().system) / 1000);

const STAGES = 100;
const stage = (n) => (n === STAGES ? 'Paid' : `Stage ${n}`);

const rowsOf = (state, n) => [
  { event: 'onEnter', state, action: `ask({ to: approver(${n}), text: \`Please look at \${item.fields.amount}.\` })` },
  { event: 'onReceive', state, outcome: 'approve', condition: 'item.fields.amount > 0', newState: stage(n + 1) },
  { event: 'onReceive', state, outcome: 'reject', action: 'tell(reply.comment)', newState: 'Rejected' },
  { event: 'onTimer', state, every: '2bd', action: 'remind()' },
  { name: 'Correct', event: 'onChange', state, manual: true, by: ['creator'], newState: stage(0) },
];

const states = Array.from({ length: STAGES }, (_, n) => stage(n));
const table = {
  fields: { type: 'object', properties: { amount: { type: 'number' } } },
  script: 'const approver = (n) => `role:level${n}`; const tell = (text) => mail({ to: item.createdBy, text });',
  final: ['Paid', 'Rejected'],
  rules: states
    .filter((_, n) => n % 5 === 0)
    .map((state) => ({
      state: 'Paid',
      onlyAfter: { outcome: 'approve', in: state },
      notByCreatorAlone: true,
      frozen: true,
    })),
  rows: [{ event: 'onCreate', newState: stage(0) }, ...states.flatMap(rowsOf)],
};

let before = cpuMs();
const { checkTable } = await import('../dist/src/engine/table/check.js');
console.log(`loading: ${cpuMs() - before} ms`);
for (const run of ['first', 'second', 'third']) {
  before = cpuMs();
  const { errors, warnings } = checkTable(table);
  if (errors.length || warnings.length) throw new Error(JSON.stringify([...errors, ...warnings][0]));
  console.log(`${run} check of ${table.rows.length} rows and ${table.rules.length} rules: ${cpuMs() - before} ms`);
}
