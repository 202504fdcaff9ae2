import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import type { ParsedMail } from 'mailparser';
import { createLog } from '../../../src/runtime/log.ts';
import { withClaimed, LEASE_MS } from '../../../src/store/claims.ts';
import { openDatabase } from '../../../src/store/database/open.ts';
import { INBOX, countTry } from '../../../src/store/inbox/inbox.ts';
import { approvalTable, DOMAIN, startSite, type Site } from '../../support/site.ts';

let site: Site;
beforeAll(async () => void (site = await startSite({ BUCKSLIP_MAX_MESSAGE: '200kb' })), 60_000);
afterAll(() => site.close());

const itemsIn = async (folder: string) => (await site.admin.get(`/api/items?folder=${folder}`)).items;
const incidentsIn = async (folder: string) =>
  (await site.admin.get('/api/incidents')).incidents.filter((one) => one.folder === folder);
const stateOf = async (id: string) => (await site.admin.item(id)).state;
const replyAddress = (mail: ParsedMail) => mail.replyTo!.value[0].address!;

async function ask(...moreRows: object[]) {
  const boss = site.address('boss');
  const folder = await site.folder(approvalTable(`{ to: '${boss}' }`, ...moreRows));
  const { id } = await site.admin.submit(folder, { subject: 'Hotel' });
  return { id, boss, folder, request: (await site.mailTo(boss))[0] };
}

const DESK = {
  final: ['Closed'],
  rows: [
    { event: 'onCreate', newState: 'Closed', action: "mail({ to: item.createdBy, text: 'Noted.' })" },
    { event: 'onReceive', state: '*', action: 'item.attachments.push(...reply.attachments)' },
  ],
};

async function writeToDesk(more = {}) {
  const [folder, from] = [await site.folder(DESK), site.address('customer')];
  const to = `${folder}@${DOMAIN}`;
  const messageId = await site.deliver({ from, to, subject: 'Printer', text: 'It is on fire.', ...more });
  return { folder, from, to, messageId, id: (await itemsIn(folder))[0].id, notice: (await site.mailTo(from))[0] };
}

describe('confirmations', () => {
  const signed = (words: string) => `${words}\n\nNora Velde\nOnwards and upwards`;

  /** Asks one person about one item after another. Each call gives a way to reply to their latest mail. */
  async function approver() {
    const boss = `nora.velde.${site.address('boss')}`;
    await site.admin.ok('PUT', `/api/users/${boss}`, { name: 'Nora Velde' });
    const folder = await site.folder(approvalTable(`{ to: '${boss}', receipt: false }`));
    async function reply(id: string, text: string) {
      await site.reply((await site.mailTo(boss)).at(-1)!, boss, text);
      return site.admin.item(id);
    }
    const submit = async () => (await site.admin.submit(folder, { subject: 'Hotel' })).id;
    const remembered = async () => (await site.admin.get(`/api/users/${boss}/signature`)).signature;
    async function teach() {
      const id = await submit();
      await reply(id, signed('Approved'));
      await reply(id, 'Yes');
      expect(await remembered()).toEqual(['Onwards and upwards']);
      return id;
    }
    return { boss, reply, submit, remembered, teach };
  }

  test('one quotes the reply and takes one word, and the signature is known from then on', async () => {
    const { boss, reply, submit } = await approver();
    const id = await submit();
    expect((await reply(id, signed('Approved. <b>Nice</b> hotel!'))).state).toBe('Pending');
    const { text, html } = (await site.mailTo(boss)).at(-1)!;
    expect(text).toMatch(/read as "approve"[^]*You wrote:[^]*Nice<\/b> hotel![^]*with no condition\?/);
    expect(html).toContain('&lt;b&gt;Nice');
    expect((await reply(id, 'Yes')).request.answers[0].comment).toContain('Approved. <b>Nice</b> hotel!');
    const { entries } = await site.admin.get(`/api/items/${id}/audit`);
    expect(entries.flatMap(({ typed }) => typed ?? [])).toEqual([signed('Approved. <b>Nice</b> hotel!'), 'Yes']);
    expect((await reply(await submit(), signed('Approved'))).state).toBe('Approved');
  });

  test('a signature is forgotten on request, with its item, and when the account is closed', async () => {
    const { boss, remembered, teach } = await approver();
    for (const forget of [
      () => site.admin.ok('DELETE', `/api/users/${boss}/signature`),
      (id) => site.admin.ok('POST', `/api/items/${id}/erase`, { reason: 'On request' }),
      () => site.admin.ok('PUT', `/api/users/${boss}`, { active: false }),
    ]) {
      await forget(await teach());
      expect(await remembered()).toEqual([]);
    }
  });

  test("a gateway's banner needs none once an administrator has entered it", async () => {
    const { reply, submit } = await approver();
    const text = 'Stranger danger!\n\nApproved';
    expect(await site.admin.ok('POST', '/api/replies/read', { text })).toMatchObject({
      choice: null,
      likely: 'approve',
    });
    await site.admin.ok('PUT', '/api/footers/gateway', { text: 'Stranger danger!' });
    expect((await reply(await submit(), text)).state).toBe('Approved');
  });
});

describe('tokens', () => {
  test('either token ties a reply, in any letter case', async () => {
    const first = await ask();
    const to = replyAddress(first.request).toUpperCase();
    await site.deliver({ from: first.boss, to, subject: first.request.subject, text: 'approve' });
    const second = await ask();
    await site.reply(second.request, second.boss, 'reject', { to: `${second.folder}@${DOMAIN}` });
    expect([await stateOf(first.id), await stateOf(second.id)]).toEqual(['Approved', 'Rejected']);
  });

  test('the id that the thread shows for a request mail is no token', async () => {
    const { id, boss, folder, request } = await ask();
    await site.reply(request, boss, 'approve', { dmarc: 'fail' });
    const { messages } = await site.admin.get(`/api/items/${id}/messages`);
    const requests = messages.filter(({ kind }) => kind === 'request');
    expect(requests).toHaveLength(2);
    for (const sent of requests) {
      const headers = { 'In-Reply-To': `<notice.${sent.id}@${DOMAIN}>` };
      const forged = { from: boss, to: `${folder}@${DOMAIN}`, subject: sent.subject, text: 'approve', headers };
      await site.deliver({ ...forged, dmarc: 'fail' });
    }
    expect(await stateOf(id)).toBe('Pending');
    await site.reply((await site.mailTo(boss))[1], boss, 'approve', { dmarc: 'fail' });
    expect(await stateOf(id)).toBe('Approved');
  });

  test('a request forwarded to a folder shows its token nowhere, and a later reply needs confirming', async () => {
    const { id, boss, request } = await ask();
    const [archive, address] = [await site.folder(), replyAddress(request)];
    const content = site.sink.messages.find(({ to }) => to.includes(boss))!.raw;
    const attachments = [{ filename: 'request.bin', content }];
    await site.deliver({ from: boss, to: `${archive}@${DOMAIN}`, subject: address, text: address, attachments });
    const [copy] = await itemsIn(archive);
    const paths = ['', '/raw', '/messages', '/audit'].map((path) => `/api/items/${copy.id}${path}`);
    for (const path of [...paths, new URL(copy.attachments[0].url, 'http://localhost').pathname]) {
      const shown = (await site.admin.call('GET', path)).bytes.toString();
      expect(shown).toContain('x'.repeat(26));
      expect(shown).not.toContain(/\+(\w+)@/.exec(address)![1]);
    }
    await site.reply(request, boss, 'approve');
    expect([await stateOf(id), (await site.mailTo(boss)).length]).toEqual(['Pending', 2]);
  });

  test('a reply to the receipt joins the thread and changes nothing', async () => {
    const { id, boss, folder, request } = await ask();
    await site.reply(request, boss, 'reject');
    await site.reply((await site.mailTo(boss))[1], boss, 'approve');
    expect((await site.admin.trail(id)).at(-1)).toMatchObject({ result: 'recorded', to: 'Rejected' });
    expect(await itemsIn(folder)).toHaveLength(1);
  });
});

describe('threads', () => {
  test('a reply to a notice joins the item, in a final state too, and can bring a file', async () => {
    const { id, from, notice, messageId } = await writeToDesk();
    expect([notice.inReplyTo, notice.headers.get('auto-submitted')]).toEqual([messageId, 'auto-replied']);
    await site.reply(notice, from, 'A photo.', { attachments: [{ filename: 'fire.png', content: 'png' }] });
    expect((await site.admin.item(id)).attachments).toMatchObject([{ filename: 'fire.png', size: 3 }]);
  });

  test('a reply finds its thread though a host replaced the Message-ID', async () => {
    const { id, from, notice } = await writeToDesk();
    const references = [notice.references!].flat()[0];
    await site.reply({ ...notice, references, messageId: '<other@host.example>' }, from, 'More.');
    expect((await site.admin.trail(id)).map(({ event }) => event)).toEqual(['onCreate', 'onReceive']);
  });

  test('someone in copy may follow up, and a stranger who cites the thread starts an item', async () => {
    const colleague = site.address('colleague');
    const { folder, to, messageId } = await writeToDesk({ headers: { Cc: colleague } });
    const followUp = { to, text: 'Mine too.', headers: { References: messageId } };
    await site.deliver({ from: colleague, ...followUp });
    expect(await itemsIn(folder)).toHaveLength(1);
    await site.deliver({ from: site.address('stranger'), ...followUp });
    expect(await itemsIn(folder)).toHaveLength(2);
  });
});

describe('loops', () => {
  test('an out-of-office decides nothing, is not answered, and leaves the token good', async () => {
    const { id, boss, request } = await ask();
    await site.reply(request, boss, 'Approved', { headers: { 'Auto-Submitted': 'auto-replied' } });
    expect([(await site.admin.trail(id)).at(-1).result, (await site.mailTo(boss)).length]).toEqual(['ignored', 1]);
    await site.reply(request, boss, 'Approved');
    expect(await stateOf(id)).toBe('Approved');
  });

  test('a robot’s mail becomes an item, and gets no answer at any of its addresses', async () => {
    const from = site.address('billing');
    const robot = await site.user({ aliases: [from] });
    const { id } = await writeToDesk({ from, headers: { 'Auto-Submitted': 'auto-generated' } });
    expect(await site.mailTo(robot.email)).toEqual([]);
    expect((await site.admin.trail(id))[0].notes[0].text).toMatch(/dropped/);
  });

  test.each(['Buckslip-Hops: 21\r\n', 'Received: by a.example\r\n'.repeat(101)])('%#: too many hops', async (head) => {
    const folder = await site.folder();
    await site.deliverRaw('a@example.com', `${folder}@${DOMAIN}`, `${head}From: a@example.com\r\n\r\nAgain`);
    expect(await itemsIn(folder)).toEqual([]);
    expect(await incidentsIn(folder)).toMatchObject([{ detail: expect.stringContaining('loop') }]);
  });

  test('responses beyond 30 an hour wait', async () => {
    const { from, to } = await writeToDesk();
    for (let count = 2; count <= 32; count++) {
      const raw = `Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\nFrom: ${from}\r\n\r\n${count}`;
      await site.admin.ok('POST', `/api/mail?to=${to}`, Buffer.from(raw));
    }
    expect(await site.mailTo(from)).toHaveLength(30);
    await site.wait('1h');
    expect(await site.mailTo(from)).toHaveLength(32);
  }, 30_000);
});

describe('refused mail', () => {
  const creating = (row: object, more = {}) => ({ ...more, rows: [{ event: 'onCreate', newState: 'Open', ...row }] });
  const NEEDS_AMOUNT = creating({}, { fields: { type: 'object', required: ['amount'] } });
  async function write(folder: string, more = {}) {
    const from = site.address('writer');
    const messageId = await site.deliver({ from, to: `${folder}@${DOMAIN}`, subject: 'Parking', text: '12', ...more });
    return { from, messageId, told: await site.mailTo(from) };
  }

  test.each<[object, object, RegExp]>([
    [NEEDS_AMOUNT, {}, /amount/],
    [creating({ action: "fail('Attach the receipt.')" }), {}, /Attach the receipt\./],
    [creating({ condition: 'false', name: 'secret' }), {}, /does not accept it/],
    [creating({ by: ['secret@example.com'] }), {}, /not allowed/],
    [creating({}), { submitters: ['secret@example.com'] }, /not allowed/],
    [creating({ action: "throw new Error('secret')" }), {}, /workflow failed/],
  ])('%#: its sender is told why, and nothing of the rows, people or faults', async (table, settings, reason) => {
    const folder = await site.folder(table, settings);
    const { messageId, told } = await write(folder);
    const from = { text: `${folder}@${DOMAIN}` };
    expect(told).toMatchObject([{ from, subject: 'Re: Parking', inReplyTo: messageId }]);
    expect([told[0].text, told[0].headers.get('auto-submitted')]).toEqual([
      expect.stringMatching(reason),
      'auto-replied',
    ]);
    expect(told[0].text).not.toContain('secret');
    expect(await incidentsIn(folder)).toHaveLength(1);
  });

  test.each([
    { dmarc: 'fail' },
    { headers: { 'Auto-Submitted': 'auto-generated' } },
    { headers: { 'List-Id': '<news.example.com>' } },
    { headers: { 'Buckslip-Hops': '21' } },
  ])('with %j, nobody is told', async (more) => {
    expect((await write(await site.folder(NEEDS_AMOUNT), more)).told).toEqual([]);
  });

  test('a retry does not tell them again, and an out-of-office is no submission', async () => {
    const folder = await site.folder(NEEDS_AMOUNT);
    const { from, told } = await write(folder);
    await site.admin.ok('POST', `/api/incidents/${(await incidentsIn(folder))[0].id}/retry`);
    await site.reply(told[0], from, 'I am away.', { headers: { 'Auto-Submitted': 'auto-replied' } });
    expect([(await site.mailTo(from)).length, (await incidentsIn(folder)).length]).toEqual([1, 1]);
  });

  test('a program that answers everything in the guise of a person is told five times', async () => {
    const { from } = await write(await site.folder(NEEDS_AMOUNT));
    for (let turn = 0; turn < 6; turn++) await site.reply((await site.mailTo(from)).at(-1)!, from, `Ticket ${turn}`);
    expect(await site.mailTo(from)).toHaveLength(5);
  });

  test('of a follow-up, only someone who may read the item hears what the table says of it', async () => {
    const [create] = creating({ action: "item.fields.note = 'Diagnosis'" }).rows;
    const folder = await site.folder({
      rows: [create, { event: 'onReceive', state: 'Open', action: 'fail(`${item.fields.note} is locked.`)' }],
    });
    const inCopy = site.address('colleague');
    const { from, messageId } = await write(folder, { headers: { Cc: inCopy } });
    for (const one of [from, inCopy]) {
      await site.deliver({ from: one, to: `${folder}@${DOMAIN}`, text: 'More', headers: { References: messageId } });
    }
    const [[toCreator], [toColleague]] = [await site.mailTo(from), await site.mailTo(inCopy)];
    expect(toCreator.text).toContain('Diagnosis is locked.');
    expect(toColleague.text).toContain('does not accept it');
    expect(toColleague.text).not.toContain('Diagnosis');
  });
});

describe('the inbox', () => {
  test('a follow-up finds its thread though the first mail, of an earlier round, has yet to commit', async () => {
    const onCreate = (action: string) => site.folder({ rows: [{ event: 'onCreate', newState: 'Open', action }] });
    // So many look-ups send an event to the slow lane, where it waits behind the endless ones.
    const folder = await onCreate('for (let n = 0; n < 120; n++) user(`nobody${n}@example.com`)');
    const endless = await onCreate('for (;;);');
    const ahead = Array.from({ length: 6 }, () => site.admin.call('POST', `/api/folders/${endless}/items`, {}));
    const mail = { from: site.address('customer'), to: `${folder}@${DOMAIN}`, text: 'Hello' };
    await ahead[0];
    const first = site.deliver({ ...mail, headers: { 'Message-ID': '<slow@example.com>' } });
    await ahead[2];
    await site.deliver({ ...mail, headers: { 'In-Reply-To': '<slow@example.com>' } });
    await Promise.all([first, ...ahead]);
    expect(await itemsIn(folder)).toHaveLength(1);
  }, 30_000);

  test('the same message twice is one item, and its Message-ID on other content is another', async () => {
    const folder = await site.folder();
    const message = 'From: a@example.com\r\nMessage-ID: <1@example.com>\r\n\r\nOne';
    for (const raw of [message, `Received: by b.example\r\n${message}`, `${message} more`]) {
      await site.deliverRaw('a@example.com', `${folder}@${DOMAIN}`, raw);
    }
    expect(await itemsIn(folder)).toHaveLength(2);
  });

  test('refused mail is kept as an incident, which can be retried', async () => {
    const folder = await site.folder(undefined, { submitters: [] });
    await site.deliver({ from: 'a@example.com', to: `${folder}@${DOMAIN}`, subject: 'Invoice', text: '12 EUR' });
    const [incident] = await incidentsIn(folder);
    await site.folder(undefined, {}, folder);
    await site.admin.ok('POST', `/api/incidents/${incident.id}/retry`);
    await site.settle();
    expect([await itemsIn(folder), await incidentsIn(folder)]).toMatchObject([[{ subject: 'Invoice' }], []]);
  });

  test('an approval that failed is told so, and a retry after an edit does not count it', async () => {
    const { id, boss, folder, request } = await ask({
      event: 'onEnter',
      state: 'Approved',
      action: "if (!item.fields.account) fail('No account.')",
    });
    await site.reply(request, boss, 'approve');
    expect((await site.mailTo(boss))[1].text).toContain('No account.');
    await site.admin.edit(id, { fields: { account: 7 } });
    await site.admin.ok('POST', `/api/incidents/${(await incidentsIn(folder))[0].id}/retry`);
    await site.settle();
    expect(await site.admin.item(id)).toMatchObject({ state: 'Pending', request: { answers: [] } });
  });
});

test('an outcome that no row takes is an incident, and its retry acts as the person who answered', async () => {
  const boss = await site.user();
  const [submit, enter] = approvalTable(`{ to: '${boss.email}' }`).rows;
  const sign = { event: 'onReceive', state: 'Pending', outcome: 'approve', by: ['role:signer'], newState: 'Signed' };
  const folder = await site.folder({ rows: [submit, enter, sign] });
  const { id } = await site.admin.submit(folder);
  expect((await boss.answer(id, 'approve')).state).toBe('Pending');
  await site.user({ roles: ['signer'] }, boss.email);
  await site.admin.ok('POST', `/api/incidents/${(await incidentsIn(folder))[0].id}/retry`);
  expect((await site.admin.trail(id)).at(-1)).toMatchObject({ to: 'Signed', actor: boss.email });
});

describe('mail in the name of an approver', () => {
  async function send(options: object, dmarc: 'pass' | 'fail') {
    const folder = await site.folder(
      approvalTable(JSON.stringify({ to: ['cfo@example.com', 'ceo@example.com'], ...options })),
    );
    await site.deliver({ from: 'cfo+x@example.com', to: `${folder}@${DOMAIN}`, text: 'Pay this.', dmarc });
    return { items: await itemsIn(folder), incidents: await incidentsIn(folder) };
  }

  test.each(['all', 'most'])('unverified, it is an incident, and takes nobody out of "%s"', async (policy) => {
    expect(await send({ policy }, 'fail')).toMatchObject({
      items: [],
      incidents: [{ kind: 'mail', detail: expect.stringMatching(/needs cfo@example.com.*not verified/) }],
    });
  });

  test.each<[object, 'pass' | 'fail']>([
    [{}, 'pass'],
    [{ except: 'cfo@example.com' }, 'fail'],
    [{ policy: 'any' }, 'fail'],
  ])('with %j and DMARC %s, the others are asked', async (options, dmarc) => {
    expect((await send(options, dmarc)).items).toMatchObject([{ request: { pending: ['ceo@example.com'] } }]);
  });
});

describe("mail that an approver sends on another's behalf", () => {
  const [from, cfo, ceo] = ['desk@example.com', 'cfo@example.com', 'ceo@example.com'];
  const takeFiles = { event: 'onReceive', state: 'Pending', action: 'item.attachments.push(...reply.attachments)' };
  async function send(policy: string, headers = {}) {
    const folder = await site.folder(approvalTable(JSON.stringify({ to: [cfo, ceo], policy }), takeFiles));
    const to = `${folder}@${DOMAIN}`;
    return { folder, to, messageId: await site.deliver({ from, to, text: 'Pay this.', headers }) };
  }

  test('is recorded, and bars them from its item', async () => {
    const [item] = await itemsIn((await send('any', { Sender: cfo })).folder);
    expect(item).toMatchObject({ createdBy: from, sender: cfo, request: { pending: [ceo] } });
    expect(await site.admin.trail(item.id)).toMatchObject([{ mail: { from, sender: cfo } }]);
  });

  test('takes nobody out of "all", since anyone can write a Sender', async () => {
    const { folder } = await send('all', { Sender: cfo });
    expect(await itemsIn(folder)).toEqual([]);
    expect(await incidentsIn(folder)).toMatchObject([{ detail: expect.stringMatching(/needs cfo.*not verified/) }]);
  });

  test.each([
    ['any', 1, [ceo]],
    ['all', 0, [cfo, ceo]],
  ])('with a file for a request to %s, leaves %i files and awaits %j', async (policy, files, pending) => {
    const { folder, to, messageId } = await send(policy);
    const attachments = [{ filename: 'invoice.txt', content: '9,000' }];
    await site.deliver({
      from,
      to,
      text: 'Here it is.',
      attachments,
      headers: { Sender: cfo, 'In-Reply-To': messageId },
    });
    expect(await itemsIn(folder)).toMatchObject([{ attachments: { length: files }, request: { pending } }]);
  });
});

test('deactivating someone is an incident for each request that cannot pass without them', async () => {
  const { id, boss, folder } = await ask();
  const either = await site.folder(approvalTable(`{ to: ['${boss}', 'other@example.com'], policy: 'any' }`));
  await site.admin.submit(either);
  await site.admin.ok('PUT', `/api/users/${boss}`, { active: false });
  expect(await incidentsIn(folder)).toMatchObject([{ itemId: id, detail: expect.stringContaining(boss) }]);
  expect(await incidentsIn(either)).toEqual([]);
});

test('so is taking away the role for which they were asked', async () => {
  const [signer, named] = [await site.user({ roles: ['signer'] }), await site.user({ roles: ['signer'] })];
  await site.admin.ok('PUT', `/api/users/${named.email}`, { roles: ['signer'], aliases: ['pen@example.com'] });
  const folder = await site.folder(approvalTable(`{ to: ['role:signer', 'pen@example.com'] }`));
  const { id } = await site.admin.submit(folder);
  await site.admin.ok('PUT', `/api/users/${named.email}`, { aliases: ['pen@example.com'] });
  expect(await incidentsIn(folder)).toEqual([]);
  await site.admin.ok('PUT', `/api/users/${signer.email}`, {});
  expect(await incidentsIn(folder)).toMatchObject([{ itemId: id, detail: expect.stringContaining(signer.email) }]);
  expect((await signer.get(`/api/items/${id}`)).may.answer).toBe(false);
});

test('crashes count only against the message that was in hand, however many others were claimed with it', async () => {
  const folder = await site.folder();
  await site.restart({ settings: { BUCKSLIP_DUTIES: 'api' } });
  for (const subject of ['Deadly', 'Harmless']) {
    const raw = Buffer.from(`From: a@example.com\r\nSubject: ${subject}\r\n\r\n.`);
    await site.admin.ok('POST', `/api/mail?to=${folder}@${DOMAIN}`, raw);
  }
  await site.server().close();
  const database = await openDatabase({ ...site.database, log: createLog('error'), onFatal() {} });
  for (let crash = 0; crash < 5; crash++) {
    const parts = { db: database.knex, clock: () => site.now() + crash * LEASE_MS };
    await withClaimed(parts, INBOX, 10, async ([first]) => crash > 0 && countTry(database.knex, first));
  }
  await database.close();
  await site.restart({ downMs: 5 * LEASE_MS });
  await site.settle();
  expect(await itemsIn(folder)).toMatchObject([{ subject: 'Harmless' }]);
  expect(await incidentsIn(folder)).toMatchObject([{ detail: expect.stringContaining('interrupted each time') }]);
});

describe('the SMTP listener', () => {
  async function dial() {
    const socket = connect(site.server().smtpPort, '127.0.0.1');
    const lines = createInterface(socket)[Symbol.asyncIterator]();
    const code = async () => parseInt((await lines.next()).value);
    const say = (text: string) => (socket.write(`${text}\r\n`), code());
    await code();
    await say('HELO client.example');
    await say('MAIL FROM:<a@example.com>');
    return { socket, say };
  }

  test('it takes mail for folders and the postmaster, and for nobody else', async () => {
    const { socket, say } = await dial();
    const codes: number[] = [];
    const recipients = [`nobody@${DOMAIN}`, `${await site.folder()}@example.org`, `PostMaster@${DOMAIN}`, 'postmaster'];
    for (const address of recipients) codes.push(await say(`RCPT TO:<${address}>`));
    socket.destroy();
    expect(codes).toEqual([550, 550, 250, 250]);
  });

  test('a message that is too large gets 552, and one that breaks off leaves nothing', async () => {
    const folder = await site.folder();
    const [large, broken] = [await dial(), await dial()];
    for (const { say } of [large, broken]) {
      await say(`RCPT TO:<${folder}@${DOMAIN}>`);
      expect(await say('DATA')).toBe(354);
    }
    await once(broken.socket.end('Subject: Half\r\n\r\nof a'), 'close');
    expect(await large.say(`Subject: Large\r\n\r\n${'0123456789\r\n'.repeat(30_000)}.`)).toBe(552);
    large.socket.destroy();
    await site.deliver({ from: 'a@example.com', to: `${folder}@${DOMAIN}`, subject: 'Whole', text: '.' });
    expect(await itemsIn(folder)).toMatchObject([{ subject: 'Whole' }]);
  });
});
