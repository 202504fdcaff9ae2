import { readFileSync } from 'node:fs';
import { startService } from '../support/service.ts';
import { type Company, samples, startCompany, tables } from './company.ts';

// What the tables decide is in their scenarios. Here is what needs real mail, or the real API.
let company: Company;
beforeAll(async () => {
  company = await startCompany();
});
afterAll(() => company.site.close());

const file = (filename: string) => ({ attachments: [{ filename, content: `The text of ${filename}` }] });

test('every table publishes with no warnings, and has a folder of its name', () => {
  const names = Object.keys(tables).sort();
  expect(names.flatMap((name) => company.published[name].warnings)).toEqual([]);
  expect(Object.keys(samples.folders).sort()).toEqual(names);
  expect(names.map((name) => samples.folders[name].workflow)).toEqual(names);
});

test('the sample people can start an item in every folder', async () => {
  const { ann, hana } = company.people;
  const days = { firstDay: '2099-07-01', lastDay: '2099-07-12' };
  const items = [
    await ann.submit('expenses', { fields: { amount: 84.1 } }),
    await ann.submit('documents', { subject: 'Plan' }),
    await hana.submit('leave', { onBehalfOf: ann.email, fields: days }),
    await ann.submit('renewals', { fields: { supplier: 'Acme', noticeBy: '2099-01-01' } }),
    await ann.submit('poll', { subject: 'Where to?', fields: { options: ['Lisbon', 'Oslo'] } }),
  ];
  expect(items.map(({ state }) => state)).toEqual(['Pending', 'Pending', 'Pending', 'Running', 'Voting']);
});

test("an invoice goes by mail to its approvers, and only its supplier's own reply resumes it", async () => {
  const { site, people, mailIn, lastMail, lastRequest, answerByMail, stateOf } = company;
  const { carl, max, fay, finn } = people;
  const supplier = 'billing@supplier.example';
  const { id } = await mailIn('invoices', { from: supplier, subject: 'Desks', ...file('invoice.pdf') });
  await carl.move(id, 'Key', { fields: { amount: 7000 } });
  await answerByMail(max, 'Desks', 'Need more info: which order is this for?');
  const question = await lastMail(supplier, 'Desks');
  expect(question.text).toContain('which order is this for?');

  await site.reply(question, supplier, 'New bank details', { dmarc: 'fail', ...file('forged.pdf') });
  await site.reply(question, 'stranger@elsewhere.example', 'New bank details', file('strange.pdf'));
  await site.reply(question, supplier, 'I am away', { headers: { 'Auto-Submitted': 'auto-replied' } });
  expect(await stateOf(id)).toBe('With supplier');

  await site.reply(question, supplier, 'Approved under order 77.', file('order.pdf'));
  const again = await lastRequest(max.email, 'Desks');
  expect(again.attachments.map(({ filename }) => filename)).toEqual(['invoice.pdf', 'order.pdf']);
  for (const approver of [max, fay, finn]) await answerByMail(approver, 'Desks', 'Approve');
  expect(await stateOf(id)).toBe('Approved');
});

test("a customer's reply in the thread opens a solved ticket again", async () => {
  const { site, people, mailIn, lastMail } = company;
  const customer = 'pat@customer.example';
  const { id } = await mailIn('helpdesk', { from: customer, subject: 'Printer', text: 'It jams.' });
  await people.sam.move(id, 'Answer', { comment: 'Open tray 2.' });
  await people.sam.move(id, 'Solve');
  await site.reply(await lastMail(customer, 'Printer'), customer, 'It jams again.', file('jam.txt'));
  expect(await people.sam.item(id)).toMatchObject({ state: 'Open', attachments: [{ filename: 'jam.txt' }] });
});

test('nothing has stalled, and the audit trail is whole', async () => {
  expect((await company.site.admin.get('/api/incidents')).incidents).toEqual([]);
  expect(await company.site.admin.get('/api/audit/verify')).toMatchObject({ ok: true });
});

test('of two copies of an e-invoice one is flagged, and the other is approved by its cost centres and posted', async () => {
  const { site, people, mailIn, lastRequest, answerByMail, stateOf } = company;
  const ledger = await startService();
  ledger.answer = () => [201, { id: 5001 }];
  await site.admin.ok('PUT', '/api/connections/ledger', { url: ledger.url, folders: ['payables'] });
  const attachments = [{ filename: 'invoice.xml', content: readFileSync('workflows/setup/invoice.xml') }];
  const copies = await Array.fromAsync(['Copy 1', 'Copy 2'], (subject) =>
    mailIn('payables', { from: 'billing@paper.example', subject, attachments }),
  );
  const { fields } = copies[0];
  fields.lines[1].centre = '0510';
  const keyed = await Promise.all(copies.map(({ id }) => people.carl.answer(id, 'done', { fields })));
  expect(keyed.map(({ state }) => state).sort()).toEqual(['Approving', 'Flagged']);

  const { id } = keyed.find(({ state }) => state === 'Approving');
  const { text } = await lastRequest(people.max.email, 'cost centre 0420');
  expect([text.includes('Copy paper'), text.includes('Office chairs')]).toEqual([true, false]);
  await answerByMail(people.max, 'cost centre 0420', 'Approved');
  expect(await stateOf(id)).toBe('Approving');
  await answerByMail(people.lee, 'cost centre 0510', 'Looks good to me');
  ledger.stop();
  expect(await site.admin.item(id)).toMatchObject({ state: 'Posted', fields: { entry: '5001' } });
  expect(ledger.calls.map(({ body }) => JSON.parse(body).amount)).toEqual([880.6]);
});

describe('an invoice that is keyed', () => {
  const attachments = [{ filename: 'invoice.xml', base64: readFileSync('workflows/setup/invoice.xml', 'base64') }];
  async function keyed(sender, number: string) {
    const { id, fields } = await sender.submit('payables', { attachments });
    fields.lines[1].centre = '0420';
    return company.people.carl.answer(id, 'done', { fields: { ...fields, number } });
  }

  test('goes to finance if its approver sent it in', async () => {
    const { site, people } = company;
    const { children } = await keyed(people.max, 'OWN-1');
    const { pending } = (await site.admin.item(children[0].id)).request;
    expect([pending.includes(people.fay.email), pending.includes(people.max.email)]).toEqual([true, false]);
  });

  test('is flagged if it has more copies than find() gives', async () => {
    const { site, people } = company;
    const copy = { op: 'create', folder: 'payables', fields: { vat: 'DE123456789', number: 'LOOP-1' } };
    await site.admin.ok('POST', '/api/batch', { atomic: true, operations: Array.from({ length: 100 }, () => copy) });
    expect((await keyed(people.ann, 'LOOP-1')).fields.flags).toEqual([expect.stringContaining('too often')]);
  });
});

test("a joiner's tasks reach three inboxes, and cancelling reaches those that are open", async () => {
  const { site, people } = company;
  const { id, children } = await people.hana.submit('joiner', { fields: { name: 'Jo', start: '2099-04-01' } });
  expect((await people.sam.get('/api/items?waiting=me&folder=joiner-tasks')).items).toMatchObject([
    { request: { fields: ['laptop'] } },
  ]);
  await people.sam.answer(children[0].id, 'done', { fields: { laptop: 'L-7' } });
  await site.settle();
  await people.hana.move(id, 'Cancel');
  await site.settle();
  expect(await people.hana.item(id)).toMatchObject({
    fields: { laptop: 'L-7' },
    children: ['Done', 'Cancelled', 'Cancelled'].map((state) => ({ state })),
  });
});
