// Usage: npm run bench [-- WORKLOAD-OR-GROUP… | all]. Each workload gets a new server and database.
// RUNS (default 3) sets how often. The top of each group's file says what sets its sizes.
import { approvals } from './approvals.js';
import { archive } from './archive.js';
import { backup } from './backup.js';
import { interfaces } from './interfaces.js';
import { lists } from './lists.js';
import { mail } from './mail.js';
import { observers } from './observers.js';
import { outbox } from './outbox.js';
import { processes } from './processes.js';
import { shapes } from './shapes.js';
import { sources } from './sources.js';
import { store } from './store.js';
import { sustained } from './sustained.js';
import { timers } from './timers.js';

const usual = { approvals, mail, timers };
const groups = {
  ...usual,
  shapes,
  processes,
  interfaces,
  store,
  sources,
  archive,
  outbox,
  observers,
  lists,
  backup,
  sustained,
};
const all = Object.assign({}, ...Object.values(groups));

function workloadsIn(name) {
  if (all[name]) return [name];
  const group = name === 'all' ? all : groups[name];
  if (group) return Object.keys(group);
  const known = Object.entries(groups).map(([title, members]) => `  ${title}: ${Object.keys(members).join(', ')}`);
  throw new Error(`There is no workload or group "${name}". There are:\n${known.join('\n')}`);
}
const chosen = (process.argv.length > 2 ? process.argv.slice(2) : Object.keys(usual)).flatMap(workloadsIn);

// Round by round, so that a slow spell of the machine falls on all alike.
const results = new Map(chosen.map((name) => [name, []]));
for (let round = 0; round < Number(process.env.RUNS ?? 3); round++) {
  for (const [name, runs] of results) runs.push(await all[name]());
}

const TITLES = { perSecond: 'per second', p50: 'p50 ms', p99: 'p99 ms', megabytes: 'MB' };
function medians(runs) {
  const middle = (key) => runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1];
  const rounded = (value) => Number(value.toFixed(value < 100 ? 1 : 0));
  return Object.fromEntries(Object.keys(runs[0]).map((key) => [TITLES[key] ?? key, rounded(middle(key))]));
}
console.table(Object.fromEntries([...results].map(([name, runs]) => [name, medians(runs)])));
