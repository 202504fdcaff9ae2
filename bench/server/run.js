// Usage: npm run bench [-- WORKLOAD…]. Each workload gets a new server and database. RUNS (default 3) sets how often.
import { approvals } from './approvals.js';
import { background } from './background.js';

const workloads = { ...approvals, ...background };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(workloads);
const unknown = chosen.find((name) => !workloads[name]);
if (unknown) throw new Error(`There is no workload "${unknown}". There are: ${Object.keys(workloads).join(', ')}.`);

// Round by round, so that a slow spell of the machine falls on all alike.
const results = new Map(chosen.map((name) => [name, []]));
for (let round = 0; round < Number(process.env.RUNS ?? 3); round++) {
  for (const [name, runs] of results) runs.push(await workloads[name]());
}

function median(runs, key, digits) {
  const middle = runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1];
  return middle === undefined ? '' : Number(middle.toFixed(digits));
}
const rows = [...results].map(([name, runs]) => [
  name,
  { 'per second': median(runs, 'perSecond', 0), 'p50 ms': median(runs, 'p50', 1), 'p99 ms': median(runs, 'p99', 1) },
]);
console.table(Object.fromEntries(rows));
