import { Logins } from '../../../../src/administration/logins.ts';
import { parseSmtpUrl } from '../../../../src/mail/out/transports/smtp-server.ts';
import { connect, SmtpPool } from '../../../../src/mail/out/transports/smtp.ts';
import { smtpError, startSink } from '../../../support/smtp-sink.ts';
import { startRelay } from './relay.ts';

const [ann, bob, cy] = ['ann@example.com', 'bob@example.com', 'cy@example.com'];
const mail = (to = [ann], text = 'Hello') => ({
  from: 'desk@flow.example',
  to,
  raw: Buffer.from(`Subject: Hi\r\n\r\n${text}\r\n`),
});
const statuses = (delivery) => delivery.recipients?.map(({ status }) => status) ?? delivery;
const fault = (words: string | RegExp) => expect.objectContaining({ fault: expect.stringMatching(words) });

const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

function transportTo(url: string) {
  const transport = new SmtpPool(parseSmtpUrl(url), new Logins({ clock: Date.now } as any));
  cleanups.push(() => transport.close());
  return transport;
}

async function serve(options = {}, origin = 'smtp://127.0.0.1') {
  const sink = await startSink(options);
  cleanups.push(() => sink.stop());
  return { sink, transport: transportTo(`${origin}:${sink.port}`) };
}

/** Server options that refuse at one step of the conversation. */
const refusingAt = (step: string, code: number, text: string) =>
  ({
    greeting: { onConnect: (_session, done) => done(smtpError(code, text)) },
    MAIL: { onMailFrom: (_address, _session, done) => done(smtpError(code, text)) },
    RCPT: { onRcptTo: (_address, _session, done) => done(smtpError(code, text)) },
    DATA: { onData: (stream, _session, done) => stream.resume().on('end', () => done(smtpError(code, text))) },
  })[step];

test('a mail arrives byte for byte, with its envelope', async () => {
  const { sink, transport } = await serve();
  const sent = mail([ann, bob], `.\r\n..dots\r\n${'a line\r\n'.repeat(30_000)}`);
  const arrival = sink.next(bob);
  expect(await transport.send(sent)).toEqual({
    recipients: [ann, bob].map((address) => ({ address, status: 'sent', reply: expect.stringMatching(/^250 /) })),
  });
  expect((await arrival).subject).toBe('Hi');
  expect(sink.messages.map(({ from, to, raw }) => [from, to, raw.equals(sent.raw)])).toEqual([
    [sent.from, sent.to, true],
  ]);
});

test('an address outside ASCII goes only to a server that offers SMTPUTF8, and others get their mail', async () => {
  const zoë = 'zoë@example.com';
  expect(statuses(await (await serve()).transport.send(mail([zoë, ann])))).toEqual(['sent', 'sent']);
  const { sink, transport } = await serve({ hideSMTPUTF8: true });
  const delivery = await transport.send(mail([zoë, ann]));
  expect([statuses(delivery), delivery.recipients[0].reply]).toEqual([
    ['rejected', 'sent'],
    expect.stringContaining('SMTPUTF8'),
  ]);
  expect(statuses(await transport.send(mail([zoë])))).toEqual(['rejected']);
  expect(sink.messages.map(({ to }) => to)).toEqual([[ann]]);
});

test('the answer to the end of a message may take longer than any other', async () => {
  const onData = (stream, _session, done) => stream.resume().on('end', () => setTimeout(() => done(), 900));
  const { sink } = await serve({ onData });
  const server = parseSmtpUrl(`smtp://127.0.0.1:${sink.port}`);
  const transport = new SmtpPool({ ...server, options: { ...server.options, socketTimeout: 600 } }, {} as any);
  cleanups.push(() => transport.close());
  expect(statuses(await transport.send(mail()))).toEqual(['sent']);
});

describe.each([
  ['with', {}],
  ['without', { hidePIPELINING: true }],
])('%s pipelining', (_, options) => {
  test("each recipient has a result of their own, in the server's words", async () => {
    const { sink, transport } = await serve(options);
    sink.refuse(ann, 550, 'Left the company');
    sink.refuse(bob, 451);
    const delivery = await transport.send(mail([ann, bob, cy]));
    expect(statuses(delivery)).toEqual(['rejected', 'deferred', 'sent']);
    expect(delivery.recipients[0].reply).toBe('550 Left the company');
    expect(statuses(await transport.send(mail([ann, bob])))).toEqual(['rejected', 'deferred']);
    sink.accept(bob);
    expect(statuses(await transport.send(mail([bob])))).toEqual(['sent']);
  });

  test('a refused recipient stays refused when the message then fails too', async () => {
    const { sink, transport } = await serve({ ...options, ...refusingAt('DATA', 451, 'Scanner is busy') });
    sink.refuse(ann);
    expect(statuses(await transport.send(mail([ann, bob])))).toEqual(['rejected', 'deferred']);
  });

  test.each([
    ['greeting', 554, 'No service', 'fault'],
    ['greeting', 421, 'Too busy', 'fault'],
    ['MAIL', 550, 'Not your address', 'fault'],
    ['MAIL', 451, 'Try later', 'fault'],
    ['MAIL', 552, 'Too large', 'rejected'],
    ['RCPT', 421, 'Closing down', 'fault'],
    ['RCPT', 530, 'Sign in first', 'fault'],
    ['RCPT', 554, '5.7.1 <desk@flow.example>: Sender address rejected: Access denied', 'fault'],
    ['RCPT', 554, '5.7.1 <ann@example.com>: Relay access denied', 'rejected'],
    ['RCPT', 550, '5.1.1 <sendasdenied@example.com>: User unknown', 'rejected'],
    ['RCPT', 552, '5.2.2 Mailbox quota exceeded', 'rejected'],
    ['RCPT', 552, '5.5.3 Too many recipients', 'deferred'],
    ['DATA', 421, 'Closing down', 'fault'],
    ['DATA', 550, '5.4.5 Daily user sending limit exceeded', 'fault'],
    ['DATA', 554, '5.7.1 Looks like spam', 'rejected'],
  ])('at %s, "%d %s" counts as: %s', async (step, code, text, expected) => {
    const { transport } = await serve({ ...options, ...refusingAt(step, code, text) });
    const reply = `${code} ${text}`;
    expect(await transport.send(mail())).toEqual(
      expected === 'fault' ? fault(reply) : { recipients: [{ address: ann, status: expected, reply }] },
    );
  });
});

test("a mail above the server's limit is rejected, and the next goes through", async () => {
  const { transport } = await serve({ size: 100 });
  expect(statuses(await transport.send(mail([ann], 'x'.repeat(200))))).toEqual(['rejected']);
  expect(statuses(await transport.send(mail()))).toEqual(['sent']);
});

test('a result names the address as it was given, though its domain travelled as ASCII', async () => {
  const { sink, transport } = await serve();
  sink.refuse('ann@bücher.example');
  expect(await transport.send(mail(['ann@bücher.example']))).toMatchObject({
    recipients: [{ address: 'ann@bücher.example', status: 'rejected' }],
  });
});

test('a server that is down is a fault, until it is back', async () => {
  const { sink, transport } = await serve();
  await transport.send(mail());
  await sink.stop();
  expect(await transport.send(mail())).toEqual(fault(`127.0.0.1:${sink.port}: .*ECONNREFUSED`));
  await sink.start();
  expect(statuses(await transport.send(mail()))).toEqual(['sent']);
  expect(sink.messages).toHaveLength(2);
});

describe('a lost connection', () => {
  async function behindRelay() {
    const { sink } = await serve();
    const relay = await startRelay(sink.port);
    cleanups.push(relay.stop);
    const transport = transportTo(relay.url);
    await transport.send(mail([cy]));
    return { sink, relay, transport };
  }

  test('after the message was handed over is unknown, and it is not sent again', async () => {
    const { sink, relay, transport } = await behindRelay();
    sink.refuse(bob);
    relay.cutAt(/^250 .*queued/);
    expect(statuses(await transport.send(mail([ann, bob])))).toEqual(['unknown', 'rejected']);
    await transport.close();
    expect(sink.messages.map(({ to }) => to)).toEqual([[cy], [ann]]);
  });

  test('in the middle of the message uses up an attempt, so that one mail cannot pause the rest', async () => {
    const { relay, transport } = await behindRelay();
    relay.cutAt(/Subject: Hi/);
    expect(statuses(await transport.send(mail([ann], 'a line\r\n'.repeat(4_000_000))))).toEqual(['deferred']);
  });

  test('that had gone stale is replaced unnoticed', async () => {
    const { sink, relay, transport } = await behindRelay();
    relay.cutAt(/^MAIL FROM/);
    expect(statuses(await transport.send(mail()))).toEqual(['sent']);
    expect(sink.messages).toHaveLength(2);
  });

  test('before the greeting is a fault', async () => {
    const { relay } = await behindRelay();
    relay.cutAt(/^220 /);
    expect(await transportTo(relay.url).send(mail())).toEqual(fault(/closed|ECONNRESET/));
  });
});

test('connections are kept for the next mail', async () => {
  let connections = 0;
  const onConnect = (_session, done) => {
    connections++;
    done();
  };
  const { sink, transport } = await serve({ onConnect });
  for (let round = 0; round < 5; round++) await Promise.all([1, 2, 3].map(() => transport.send(mail())));
  expect([sink.messages.length, connections]).toEqual([15, 3]);
});

test('a server that cannot be reached is offline, and one that refuses a sender is not', async () => {
  const { sink, transport } = await serve(refusingAt('MAIL', 550, 'Not your address'));
  expect(await transport.send(mail())).toEqual({ fault: expect.any(String) });
  expect(await transport.probe()).toBeUndefined();
  await sink.stop();
  expect(await transport.send(mail())).toEqual({ fault: expect.any(String), offline: true });
  expect(await transport.probe()).toMatch('ECONNREFUSED');
});

describe('passwords and TLS', () => {
  // smtp-server warns of its built-in certificate, which is just the untrusted one that these tests want.
  beforeAll(() => void jest.spyOn(console, 'error').mockImplementation(() => {}));
  afterAll(() => void jest.restoreAllMocks());

  const password = 'p@ss/wörd%';
  const signedIn = `smtp://desk%40flow.example:${encodeURIComponent(password)}@localhost`;

  test.each([
    ['in plain text', ['STARTTLS'], false],
    ['after STARTTLS with a self-signed certificate', [], true],
  ])('on loopback it signs in %s', async (_, disabledCommands, secure) => {
    const logins = [];
    const onAuth = (auth, session, done) => {
      logins.push([auth.username, auth.password, session.secure]);
      done(null, { user: auth.username });
    };
    const { transport } = await serve({ authOptional: false, disabledCommands, onAuth }, signedIn);
    expect(statuses(await transport.send(mail()))).toEqual(['sent']);
    expect(logins).toEqual([['desk@flow.example', password, secure]]);
  });

  test('a wrong password is a fault that does not show it, even if the server does', async () => {
    const onAuth = (auth, _session, done) => {
      done(smtpError(535, `Not ${auth.password} nor ${Buffer.from(auth.password).toString('base64')}`));
    };
    const { transport } = await serve({ onAuth }, signedIn);
    expect(await transport.send(mail())).toEqual(fault(/535 Not \*\*\* nor \*\*\*$/));
  });

  test.each([
    ['offers no TLS', ['STARTTLS'], /STARTTLS/],
    ['has a bad certificate', [], /certificate/],
  ])('a server elsewhere that %s never sees the password', async (_, disabledCommands, why) => {
    const logins = [];
    const onAuth = (auth, _session, done) => done(null, { user: logins.push(auth) });
    const { sink } = await serve({ allowInsecureAuth: true, disabledCommands, onAuth });
    const { options } = parseSmtpUrl('smtp://desk:secret@127.mail.example');
    await expect(
      connect({ ...options, host: '127.0.0.1', port: sink.port }, { user: 'desk', pass: 'secret' }),
    ).rejects.toThrow(why);
    expect(logins).toEqual([]);
  });

  test('smtps checks the certificate, on loopback too', async () => {
    const { transport } = await serve({ secure: true }, 'smtps://127.0.0.1');
    expect(await transport.send(mail())).toEqual(fault(/certificate/));
  });
});

describe('the URL', () => {
  test.each([
    ['smtp://mail.example', 'mail.example', 25],
    ['smtp://a:b@mail.example/', 'mail.example', 587],
    ['smtps://mail.example', 'mail.example', 465],
    ['smtp://[::1]:2526', '::1', 2526],
  ])('%s means %s, port %d', (url, host, port) => expect(parseSmtpUrl(url).options).toMatchObject({ host, port }));

  test.each([
    ['smtp://a:secret/x@mail.example', 'is not a URL'],
    ['https://a:secret@mail.example', 'neither'],
    ['smtp:secret', 'no host'],
    ['smtp://a:secret@mail.example?ignoreTLS=true', 'after its host'],
    ['smtp://secret@mail.example', 'both a user and a password'],
    ['smtp://a:secret%@mail.example', '%25'],
  ])('%s is refused without being repeated', (url, why) => {
    expect(() => parseSmtpUrl(url)).toThrow(why);
    expect(() => parseSmtpUrl(url)).not.toThrow('secret');
  });
});
