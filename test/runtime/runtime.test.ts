import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { BackgroundJob } from '../../src/runtime/background-job.ts';
import { KillableWorker } from '../../src/runtime/killable-worker.ts';

test('a worker outlives an error, and is replaced after an overrun or an exit', async () => {
  const worker = new KillableWorker(fileURLToPath(new URL('fixtures/worker.js', import.meta.url)), {}, {});
  const orders = ['count', 'throw', 'count', 'spin', 'count', 'exit', 'count'];
  const results = await Promise.allSettled(orders.map((order) => worker.call(order)));
  await worker.close();
  expect(results).toMatchObject([
    { value: 1 },
    { reason: { message: expect.stringContaining('as ordered') } },
    { value: 2 },
    { reason: { step: 7 } },
    { value: 1 },
    { status: 'rejected' },
    { value: 1 },
  ]);
});

test('a worker that may idle only briefly is kept between waiting calls, and replaced after a rest', async () => {
  const worker = new KillableWorker(fileURLToPath(new URL('fixtures/worker.js', import.meta.url)), {}, {}, 1);
  const counts = await Promise.all([worker.call('count'), worker.call('count')]);
  await sleep(20);
  counts.push(await worker.call('count'));
  await worker.close();
  expect(counts).toEqual([1, 2, 1]);
});

describe('a job', () => {
  const log: any = { info: jest.fn(), error: jest.fn() };

  test('that is woken during a round runs another, and none once stopped', async () => {
    let rounds = 0;
    const job: BackgroundJob = new BackgroundJob('test', 3600_000, log, async () => {
      if (++rounds === 1) void job.wake();
      return false;
    });
    job.start();
    await job.wake();
    await job.stop();
    await job.wake();
    expect(rounds).toBe(2);
  });

  test('logs an outage once, and its end', async () => {
    let isDown = true;
    const job = new BackgroundJob('test', 3600_000, log, () =>
      isDown ? Promise.reject(new Error('down')) : Promise.resolve(false),
    );
    job.start();
    for (isDown of [true, true, true, false, false]) await job.wake();
    await job.stop();
    expect([log.error.mock.calls.length, log.info.mock.calls.length]).toEqual([1, 1]);
  });
});
