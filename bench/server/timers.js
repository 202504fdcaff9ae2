// Timers that all fall due at one moment, each with a script. TIMERS (default 100,000) sets how many.
import { underLoad, until, withBuckslip } from './harness.js';

const TIMERS = Number(process.env.TIMERS ?? 100_000);
const open = { event: 'onCreate', newState: 'Open' };

export const sleepers = {
  rows: [
    open,
    { event: 'onTimer', state: 'Open', at: 'item.fields.due', action: 'item.fields.woken = true', newState: 'Done' },
  ],
};

/** The latency is that of live submissions meanwhile. */
const allAtOnce = () =>
  withBuckslip({}, async ({ call, folder }) => {
    await folder('sleepers', sleepers);
    await folder('live', { rows: [open] });
    const due = Date.now() + 3000 + TIMERS / 4;
    const operations = Array(1000).fill({ op: 'create', folder: 'sleepers', fields: { due } });
    for (let made = 0; made < TIMERS; made += 1000) await call('POST', '/api/batch', { operations });
    if (Date.now() > due) throw new Error('the timers fell due before all were set');
    await until(() => Date.now() >= due);
    const isDone = async () => (await call('GET', '/api/items?folder=sleepers&state=Open&limit=1')).items.length === 0;
    const live = await underLoad({ loops: 1, during: until(isDone, 100) }, (_, timed) =>
      timed(() => call('POST', '/api/folders/live/items', {})),
    );
    return { ...live, perSecond: (TIMERS * 1000) / (Date.now() - due) };
  });

export const timers = { timers: allAtOnce };
