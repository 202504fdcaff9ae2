import { mock } from 'node:test';
import { setImmediate as nextTick } from 'node:timers/promises';
import * as fc from 'fast-check';
import { Channel } from '../../../../src/mail/out/transports/channel.ts';
import { Classifier } from '../../../../src/mail/out/transports/classifier.ts';
import { discardingTransport } from '../../../../src/mail/out/transports/local.ts';

const [ann, bob, cy] = ['ann@example.com', 'bob@partner.example', 'cy@example.com'];
const mail = (more = {}) => ({ from: 'desk@flow.example', to: [ann], raw: Buffer.from('Hi'), ...more });
const results = (to: string[], status = 'sent') => ({
  recipients: to.map((address) => ({ address, status, reply: '' })),
});
const kind = (delivery) => ['fault', 'busyMs', 'recipients'].find((key) => key in delivery);

describe('a slow transport', () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout', 'Date'] }));
  afterEach(() => mock.timers.reset());

  function slowChannel(connections: number) {
    const running: { name: string; finish(): void }[] = [];
    const send = ({ from, to }) => new Promise((done) => running.push({ name: from, finish: () => done(results(to)) }));
    const driver = { ...discardingTransport(), send, close: jest.fn(async () => {}) };
    const channel = new Channel('slow', driver as any, { connections }, () => 0);
    const started = () => nextTick().then(() => running.map(({ name }) => name));
    return {
      channel,
      driver,
      running,
      started,
      send: (from: string, more = {}) => channel.send(mail({ from, ...more })),
    };
  }

  test('keeps a connection for urgent mail, which also goes first', async () => {
    const { running, started, send } = slowChannel(3);
    for (const name of ['b1', 'b2', 'b3']) void send(name);
    for (const name of ['u1', 'u2']) void send(name, { urgent: true });
    expect(await started()).toEqual(['b1', 'b2', 'u1']);
    running[0].finish();
    expect(await started()).toEqual(['b1', 'b2', 'u1', 'u2']);
  });

  test('says that it is busy, after a second and then at once, except to mail that has no queue', async () => {
    const { running, started, send } = slowChannel(1);
    const [, second] = [send('first'), send('second'), send('link', { urgent: true, unqueued: true })];
    await started();
    mock.timers.tick(5000);
    expect([await second, await send('third')]).toEqual([1, 2].map(() => ({ busyMs: 500, transport: 'slow' })));
    running[0].finish();
    expect(await started()).toEqual(['first', 'link']);
  });

  test('finishes what it has before it closes', async () => {
    const { channel, driver, running, started, send } = slowChannel(1);
    const [sending, closing] = [send('first'), channel.close()];
    await started();
    expect([kind(await send('late')), driver.close.mock.calls.length]).toEqual(['fault', 0]);
    running[0].finish();
    await closing;
    expect([kind(await sending), driver.close.mock.calls.length]).toEqual(['recipients', 1]);
  });
});

test('a rate limit leaves room for urgent mail, and says when to come again', async () => {
  let now = 0;
  const channel = new Channel('x', discardingTransport(), { rate: { messages: 10, per: 'minute' } }, () => now);
  for (; now < 9; now++) expect(kind(await channel.send(mail()))).toBe('recipients');
  expect(await channel.send(mail())).toMatchObject({ busyMs: 60_000 - 9 });
  expect(kind(await channel.send(mail({ urgent: true })))).toBe('recipients');
  expect(kind(await channel.send(mail({ urgent: true })))).toBe('busyMs');
});

test('no period ever holds more than the limit', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 5 }),
      fc.array(fc.tuple(fc.nat(400), fc.boolean()), { size: 'large', maxLength: 60 }),
      async (messages, steps) => {
        let now = 0;
        const channel = new Channel('x', discardingTransport(), { rate: { messages, per: 'second' } }, () => now);
        const times = [];
        for (const [pause, urgent] of steps) {
          now += pause;
          if ('recipients' in (await channel.send(mail({ urgent })))) times.push(now);
        }
        expect(times.filter((time, index) => time - times[index - messages] < 1000)).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 40 },
  ));

test('an offline transport is left alone between probes, and a fault uses none of its rate', async () => {
  let [now, isDown] = [0, true];
  const driver = {
    send: jest.fn(async ({ to }: any) => (isDown ? { fault: 'down', offline: true } : results(to))),
    probe: jest.fn(async () => (isDown ? 'down' : undefined)),
  };
  const channel = new Channel('x', driver as any, { rate: { messages: 1, per: 'day' } }, () => now);
  for (; now < 60_000; now += 500) expect(await channel.send(mail())).toMatchObject({ fault: 'down', transport: 'x' });
  // After 1, 3, 7 and 15 s, and then every 10.
  expect([driver.send.mock.calls.length, driver.probe.mock.calls.length]).toEqual([1, 8]);
  [now, isDown] = [now + 10_000, false];
  expect(kind(await channel.send(mail()))).toBe('recipients');
});

describe('a classifier', () => {
  /** Each transport answers as its name says. `inner` sends partners' mail to one that is down. */
  async function classify(rules, sent = mail({ to: [ann, bob, cy] })) {
    const calls = [];
    const inner = [{ to: '*@partner.example', use: 'down' }, { use: 'sent' }];
    async function through(name: string, mail) {
      if (name === 'inner') return new Classifier(inner, through).send(mail);
      calls.push([name, ...mail.to]);
      const other = name.startsWith('down') ? { fault: name } : name === 'busy' && { busyMs: 5 };
      return { ...(other || results(mail.to, name.replace(/\d/, ''))), transport: name };
    }
    const delivery: any = await new Classifier(rules, through).send(sent);
    const result = ({ status, untried, transport }) => `${untried ?? status} ${transport ?? delivery.transport}`;
    return { calls, delivery, results: delivery.recipients?.map(result) };
  }

  test.each([
    [{ from: 'DESK@*' }, {}, true],
    [{ from: ['a@*', 'b@*'] }, {}, false],
    [{ folder: '*' }, {}, false],
    [{ folder: 'inv*' }, { folder: 'invoices' }, true],
    [{ minBytes: 2, maxBytes: 2 }, {}, true],
    [{ minBytes: 3 }, {}, false],
    [{ maxBytes: 1 }, {}, false],
    [{ urgent: false }, {}, true],
    [{ urgent: true, to: bob }, { urgent: true }, false],
  ])('%j on %j matches: %s', async (conditions, more, matches) => {
    const { delivery } = await classify([{ ...conditions, use: 'sent1' }, { use: 'sent2' }], mail(more));
    expect(delivery.transport).toBe(matches ? 'sent1' : 'sent2');
  });

  test.each([
    ['rejected', 'rejected rejected'],
    ['down', 'fault down'],
    ['busy', 'busy busy'],
  ])('gives each recipient their own result, when one way is %s', async (use, expected) => {
    const got = await classify([{ to: '*@partner.example', use }, { to: ann, use: 'sent' }, { use: 'sent' }]);
    expect(got.results).toEqual(['sent sent', expected, 'sent sent']);
    expect(got.calls).toContainEqual(['sent', ann, cy]);
  });

  test.each(['unknown', 'deferred', 'rejected', 'busy'])('does not fail over after "%s"', async (first) => {
    expect((await classify([{ use: [first, 'sent'] }])).calls).toEqual([[first, ann, bob, cy]]);
  });

  test('fails over for just those whom a nested one could not serve', async () => {
    const got = await classify([{ use: ['inner', 'down2', 'sent2'] }]);
    expect(got.results).toEqual(['sent sent', 'sent sent2', 'sent sent']);
    expect(got.calls.at(-1)).toEqual(['sent2', bob]);
  });

  test('names every fault when no way is open', async () => {
    const { delivery } = await classify([{ use: ['down1', 'down2'] }]);
    expect(delivery).toEqual({ fault: 'down1; then "down2": down2', transport: 'down1' });
  });
});
