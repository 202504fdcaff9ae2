// Mail as Outlook, web forms and odd carriers really send it.
import { readFileSync } from 'node:fs';
import iconv from 'iconv-lite';
import { rtfProperty } from '../../documents/msg-file.ts';
import { approvalTable, DOMAIN, startSite, type Mail, type Site } from '../../support/site.ts';
import { winmail } from '../mime/winmail.ts';

let site: Site;
beforeAll(async () => (site = await startSite()));
afterAll(() => site.close());

const itemsIn = async (folder: string) => (await site.admin.get(`/api/items?folder=${folder}`)).items;
const packed = (content: Buffer) => [{ filename: 'winmail.dat', contentType: 'application/ms-tnef', content }];
const namesOf = (item: any) => item.attachments.map(({ filename }: any) => filename);

async function mailed(mail: Partial<Mail>, table?: object) {
  const folder = await site.folder(table, { readers: ['role:support'] });
  await site.deliver({ from: site.address('jo'), to: `${folder}@${DOMAIN}`, subject: 'Papers', ...mail });
  const [item] = await itemsIn(folder);
  return item && site.admin.item(item.id);
}

describe('winmail.dat', () => {
  test('gives its text in its code page, its files under their long names, and an enclosed message', async () => {
    const messages = { Earlier: winmail({ body: 'See the list.', files: { 'list.csv': 'a,b' } }) };
    const body = iconv.encode('Счёт за март', 'windows-1251');
    const item = await mailed({
      attachments: packed(winmail({ codePage: 1251, body, files: { 'Счёт.pdf': '%PDF' }, messages })),
    });
    expect(item.text).toBe('Счёт за март');
    expect(namesOf(item)).toEqual(['Счёт.pdf', 'Earlier.txt', 'list.csv']);
    expect(item.attachments[0]).toMatchObject({ contentType: 'application/pdf', size: 4 });
  });

  test('stays as it came if it is damaged, or if the message has HTML of its own', async () => {
    const whole = winmail({ body: 'Inside', files: { 'a.txt': 'x'.repeat(100) } });
    expect(namesOf(await mailed({ attachments: packed(whole.subarray(0, -150)) }))).toEqual(['winmail.dat']);
    const item = await mailed({ html: '<p>Outside</p>', attachments: packed(whole) });
    expect([item.text.trim(), namesOf(item)]).toEqual(['Outside', ['winmail.dat', 'a.txt']]);
  });

  test.each([
    ['Approved', 'Approved', 'Approved'],
    ['Approved', 'Approved, but only the train', 'Pending'],
    ['Not before March', 'Approved', 'Pending'],
  ])('a reply with %j in its plain part and %j in its RTF leaves the item %s', async (text, formatted, state) => {
    const boss = site.address('boss');
    const { id } = await site.admin.submit(await site.folder(approvalTable()), { fields: { approvers: [boss] } });
    const attachments = packed(winmail({ rtf: rtfProperty(`{\\rtf1\\ansi ${formatted}\\par}`) }));
    await site.reply((await site.mailTo(boss))[0], boss, text, { attachments });
    expect((await site.admin.item(id)).state).toBe(state);
  });
});

test('the HTML is the text where the plain part is empty', async () => {
  expect((await mailed({ text: ' \n', html: '<p>Two ladders</p>' })).text.trim()).toBe('Two ladders');
});

test.each([
  ['jo..doe@example.com', 'jo..doe@example.com'],
  ['"jo.doe."@example.com', 'jo.doe.@example.com'],
  ['Jo <"jo..roe"@example.com>', 'jo..roe@example.com'],
])('the sender %s is taken as %s, and answered in quotes', async (written, address) => {
  const folder = await site.folder({
    rows: [{ event: 'onCreate', newState: 'Open', action: "mail({ to: item.from, text: 'Thanks' })" }],
  });
  const head = `Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\nFrom: ${written}`;
  await site.deliverRaw(address, `${folder}@${DOMAIN}`, `${head}\r\nSubject: Order\r\n\r\nOne ladder`);
  expect(await itemsIn(folder)).toMatchObject([{ createdBy: address }]);
  const quoted = address.replace(/^[^@]+/, '"$&"');
  const [answer] = await site.mailTo(quoted);
  expect(answer.headerLines.find(({ key }) => key === 'to')?.line).toContain(quoted);
});

test('an address in a quoted name is not taken for the sender', async () => {
  const folder = await site.folder();
  const from = '"x <\\"boss\\"@example.com>" <jo@example.com>';
  await site.deliverRaw('jo@example.com', `${folder}@${DOMAIN}`, `From: ${from}\r\nSubject: Order\r\n\r\nHello`);
  expect(await itemsIn(folder)).toMatchObject([{ from: 'jo@example.com' }]);
});

describe('Reply-To', () => {
  const { name: _, ...helpdesk } = JSON.parse(readFileSync('workflows/helpdesk.json', 'utf8'));
  let agent;
  beforeAll(async () => (agent = await site.user({ roles: ['support'] })));

  test("gets a person's answer and may reopen the ticket, but a stranger's gets no automatic mail", async () => {
    const customer = site.address('customer');
    const { id } = await mailed({ headers: { 'Reply-To': customer } }, helpdesk);
    expect(await site.mailTo(customer)).toEqual([]);
    expect((await site.admin.trail(id))[0].notes[0].text).toContain("only a stranger's Reply-To");

    await agent.move(id, 'Answer', { comment: 'A new hinge is on its way.' });
    const [answer] = await site.mailTo(customer);
    expect(answer.text).toContain('A new hinge');
    await site.reply(answer, customer, 'It does not fit.');
    expect((await site.admin.item(id)).state).toBe('Open');
  });

  test('gets automatic mail where the web form has an account, and its mail is verified', async () => {
    const [form, customer] = [await site.user(), site.address('customer')];
    await mailed({ from: form.email, dmarc: 'fail', headers: { 'Reply-To': customer } }, helpdesk);
    expect(await site.mailTo(customer)).toEqual([]);
    await mailed({ from: form.email, headers: { 'Reply-To': customer } }, helpdesk);
    expect(await site.mailTo(customer)).toHaveLength(1);
  });

  test.each(['ask({ to: item.replyTo })', 'item.readers = [item.replyTo]'])('cannot be used in %s', async (action) => {
    const customer = site.address('customer');
    const table = { rows: [{ event: 'onCreate', newState: 'Open', action }] };
    expect(await mailed({ headers: { 'Reply-To': customer } }, table)).toBeUndefined();
    expect(await site.mailTo(customer)).toEqual([]);
  });

  test('cannot keep mail from someone whom a table names by itself', async () => {
    const clerk = site.address('clerk');
    const table = { rows: [{ event: 'onCreate', newState: 'Open', action: `mail({ to: '${clerk}', text: 'New' })` }] };
    await mailed({ headers: { 'Reply-To': clerk } }, table);
    expect(await site.mailTo(clerk)).toHaveLength(1);
  });
});
