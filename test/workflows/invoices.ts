import { type Company, FORBIDDEN, NO_ROW, saying } from './company.ts';

const SUPPLIER = 'billing@supplier.example';
const file = (filename: string) => ({ attachments: [{ filename, content: `The text of ${filename}` }] });

export function invoices(company: () => Company) {
  async function keyed(subject: string, amount: number, more = {}): Promise<string> {
    const { id } = await company().mailIn('invoices', { from: SUPPLIER, subject, ...file('invoice.pdf'), ...more });
    await company().people.carl.move(id, 'Key', { fields: { amount } });
    return id;
  }

  test('up to the limit the manager decides, and later mail changes nothing', async () => {
    const { site, people, lastMail, answerByMail, refused } = company();
    const { carl, max } = people;
    const id = await keyed('Paper', 5000, { headers: { 'Message-ID': '<paper@supplier.example>' } });
    expect((await lastMail(max.email, 'Paper')).attachments).toMatchObject([{ filename: 'invoice.pdf' }]);
    await answerByMail(max, 'Paper', 'Approve');
    expect((await lastMail(carl.email, 'Paper')).text).toContain('for 5000 was approved');

    const headers = { 'In-Reply-To': '<paper@supplier.example>' };
    await company().mailIn('invoices', { from: SUPPLIER, subject: 'Re: Paper', headers, ...file('bank.pdf') });
    expect((await site.admin.trail(id)).at(-1)).toMatchObject({ actor: SUPPLIER, result: 'recorded' });
    expect(await refused.move(carl, id, { name: 'Correct', fields: { amount: 9000 } })).toMatchObject(FORBIDDEN);
    expect(await carl.item(id)).toMatchObject({ state: 'Approved', attachments: [{ filename: 'invoice.pdf' }] });
  });

  test('above the limit it takes the manager, then two others in finance', async () => {
    const { people, answerByMail, stateOf, refused, withProfile } = company();
    const { carl, max, fay, finn, flo } = people;
    const id = await keyed('Servers', 5000.01);
    expect(await refused.answer(fay, id, 'approve')).toMatchObject(FORBIDDEN);
    await withProfile(max, { roles: ['finance'] }, () =>
      withProfile(carl, { roles: ['clerk', 'finance'] }, async () => {
        await answerByMail(max, 'Servers', 'Approve');
        expect((await carl.item(id)).request.pending).toEqual([fay.email, finn.email, flo.email]);
      }),
    );
    await answerByMail(fay, 'Servers', 'Approve');
    await answerByMail(fay, 'Servers', 'Approved, as I said.');
    await answerByMail(finn, 'Servers', 'Reject');
    expect(await stateOf(id)).toBe('With finance');
    await answerByMail(flo, 'Servers', 'Approve');
    expect(await stateOf(id)).toBe('Approved');
  });

  test('a question goes to the supplier, whose own reply starts the approval again', async () => {
    const { site, people, lastMail, lastRequest, answerByMail, stateOf } = company();
    const { carl, max, fay } = people;
    const id = await keyed('Desks', 7000);
    await answerByMail(max, 'Desks', 'Approve');
    await answerByMail(fay, 'Desks', 'Need more info: which order is this for?');
    const question = await lastMail(SUPPLIER, 'Desks');
    expect(question.text).toContain('which order is this for?');

    await site.reply(question, SUPPLIER, 'New bank details', { dmarc: 'fail', ...file('forged.pdf') });
    await site.reply(question, 'stranger@elsewhere.example', 'New bank details', file('strange.pdf'));
    await site.reply(question, SUPPLIER, 'I am away', { headers: { 'Auto-Submitted': 'auto-replied' } });
    expect(await stateOf(id)).toBe('With supplier');

    await site.reply(question, SUPPLIER, 'Approved under order 77.', file('order.pdf'));
    expect(await carl.item(id)).toMatchObject({ state: 'With manager', request: { answers: [] } });
    const again = await lastRequest(max.email, 'Desks');
    expect(again.text).toContain('order 77');
    expect(again.text).not.toContain('First approved by');
    expect(again.attachments.map(({ filename }) => filename)).toEqual(['invoice.pdf', 'order.pdf']);
    await answerByMail(max, 'Desks', 'Reject');
    expect(await stateOf(id)).toBe('Rejected');
  });

  test('after two business days a director may answer, and a correction voids that answer', async () => {
    const { site, people, mailAbout, answerByMail, stateOf } = company();
    const { carl, max, dana, fay, finn } = people;
    const id = await keyed('Chairs', 6000);
    await site.wait('1bd');
    expect(await mailAbout(dana.email, 'Chairs')).toEqual([]);
    await site.wait('1bd');
    await site.wait('1bd');
    expect(await mailAbout(max.email, 'Chairs')).toHaveLength(2);
    await answerByMail(dana, 'Chairs', 'Approve');
    await answerByMail(fay, 'Chairs', 'Approve');

    await carl.move(id, 'Correct', { fields: { amount: 60_000 } });
    await answerByMail(finn, 'Chairs', 'Approve');
    expect(await stateOf(id)).toBe('With manager');
    await answerByMail(max, 'Chairs', 'Reject');
  });

  test('an unverified invoice is marked, and its sender can move nothing', async () => {
    const { site, people, lastMail, answerByMail } = company();
    const { carl, max } = people;
    const id = await keyed('Toner', 90, { dmarc: 'fail' });
    expect((await lastMail(carl.email, 'Toner')).text).toContain('NOT verified');
    await answerByMail(max, 'Toner', 'Need more info');
    await site.reply(await lastMail(SUPPLIER, 'Toner'), SUPPLIER, 'Please pay', { dmarc: 'fail' });
    await site.wait('5bd');
    expect((await lastMail(carl.email, 'Toner')).text).toContain('no verified reply');
    expect(await carl.move(id, 'Discard')).toMatchObject({ state: 'Discarded' });
  });

  test('a question about an invoice from a robot goes to the clerks', async () => {
    const { people, mailAbout, lastMail, answerByMail } = company();
    const { carl, max } = people;
    const id = await keyed('Hosting', 40, { headers: { 'Auto-Submitted': 'auto-generated' } });
    await answerByMail(max, 'Hosting', 'Need more info\nWhich month is it for?');
    expect(await mailAbout(SUPPLIER, 'Hosting')).toEqual([]);
    expect((await lastMail(carl.email, 'Hosting')).text).toContain('Which month is it for?');
    expect(await carl.move(id, 'Correct', { comment: 'It is for May.' })).toMatchObject({ state: 'With manager' });
    await answerByMail(max, 'Hosting', 'Approve');
    expect(await company().stateOf(id)).toBe('Approved');
  });

  test('only a clerk who has a manager keys, and nobody sets what the table records', async () => {
    const { people, refused, withProfile } = company();
    const { ann, carl, max } = people;
    const key = { name: 'Key', fields: { amount: 10 } };
    expect(await refused.submit(ann, 'invoices', { fields: key.fields })).toMatchObject(FORBIDDEN);
    const { id } = await ann.submit('invoices', { subject: 'Lunch' });
    expect(await refused.move(ann, id, { name: 'Key' })).toMatchObject(FORBIDDEN);
    expect(await refused.move(carl, id, { name: 'Key' })).toMatchObject(saying('Key the amount'));
    expect(await refused.move(carl, id, { ...key, fields: { keyedBy: max.email } })).toMatchObject(FORBIDDEN);
    expect(await refused.move(carl, id, { state: 'With finance' })).toMatchObject(NO_ROW);
    await withProfile(carl, { manager: null }, async () => {
      expect(await refused.move(carl, id, key)).toMatchObject(saying('has no manager'));
    });

    const own = await max.submit('invoices', { subject: 'My consultancy' });
    expect((await refused.move(carl, own.id, key)).detail).toContain('max@example.com made or changed the item');
  });
}
