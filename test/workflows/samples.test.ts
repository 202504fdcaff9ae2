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
