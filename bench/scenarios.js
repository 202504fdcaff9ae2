// The CPU time of playing a year of daily reminders. Build first, then: node bench/scenarios.js
import { ScenarioRunner } from '../dist/src/authoring/scenarios/runner.js';

const table = {
  rows: [
    { event: 'onCreate', newState: 'Pending', action: 'ask({ to: user(item.createdBy).manager })' },
    { event: 'onTimer', state: 'Pending', every: '1d', action: 'remind()' },
  ],
};
const create = { create: 'Taxi', by: 'ann', fields: { amount: 40 }, expect: { pending: 'max' } };
const year = { wait: 'P1Y', expect: { mail: { to: 'max', reason: 'reminder', count: 365 } } };

const runner = new ScenarioRunner();

async function measure(name, steps) {
  const tests = { people: { ann: { manager: 'max' }, max: {} }, scenarios: [{ name, steps }] };
  const before = process.cpuUsage();
  const report = await runner.run({ table, tests });
  const { user, system } = process.cpuUsage(before);
  if (!report.passed) throw new Error(JSON.stringify(report));
  console.log(`${name}: ${Math.round((user + system) / 1000)} ms of CPU`);
}

await measure('starting the thread, and one step', [create]);
await measure('a year of daily reminders', [create, year]);
await measure('the same again', [create, year]);
await runner.close();
