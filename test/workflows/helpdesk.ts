import { type Company, FORBIDDEN, saying } from './company.ts';

export function helpdesk(company: () => Company) {
  test('a ticket is chased, answered, lapses, and is reopened by its customer alone', async () => {
    const { site, people, mailIn, lastMail, stateOf, refused } = company();
    const { sam } = people;
    const customer = 'pat@customer.example';
    const { id } = await mailIn('helpdesk', { from: customer, subject: 'Printer', text: 'It jams.' });
    expect((await lastMail(customer, 'Printer')).text).toContain('We have your message');
    expect((await lastMail(sam.email, 'Printer')).text).toContain('It jams.');
    await site.wait('4bh');
    expect((await lastMail(sam.email, 'Printer')).text).toContain('still waiting');

    expect(await refused.move(sam, id, { name: 'Answer' })).toMatchObject(saying('as the comment'));
    await sam.move(id, 'Answer', { comment: 'Open tray 2.' });
    const answer = await lastMail(customer, 'Printer');
    expect(answer.text).toContain('Open tray 2.');
    await site.wait('5bd');
    await site.reply(answer, customer, 'Reset my password', { dmarc: 'fail' });
    expect((await lastMail(sam.email, 'Printer')).text).toContain('(not verified) wrote');
    expect(await stateOf(id)).toBe('Solved');

    await site.reply(answer, customer, 'It jams again.', { attachments: [{ filename: 'jam.txt', content: 'E42' }] });
    expect(await sam.item(id)).toMatchObject({ state: 'Open', attachments: [{ filename: 'jam.txt' }] });
    expect(await sam.move(id, 'Solve')).toMatchObject({ state: 'Solved' });
  });

  test.each([
    ['forged', { dmarc: 'fail' as const }],
    ['robot', { headers: { 'Auto-Submitted': 'auto-generated' } }],
  ])('%s mail is a ticket, and gets no acknowledgement', async (name, more) => {
    const { site, people, mailIn } = company();
    const from = site.address(name);
    const { id } = await mailIn('helpdesk', { from, subject: `From a ${name} sender`, ...more });
    expect(await site.mailTo(from)).toEqual([]);
    await people.sam.move(id, 'Solve');
  });

  test('a customer with an account cannot act as support, or read other tickets', async () => {
    const { people, refused } = company();
    const { ann, max } = people;
    expect(await refused.submit(ann, 'helpdesk', { fields: { assignee: max.email } })).toMatchObject(FORBIDDEN);
    const { id } = await ann.submit('helpdesk', { subject: 'Laptop' });
    expect(await refused.move(ann, id, { name: 'Answer', comment: 'Have a new one.' })).toMatchObject(FORBIDDEN);
    expect(await refused.move(max, id, { name: 'Solve' })).toMatchObject({ code: 'not_found' });
    expect(await ann.move(id, 'Solve')).toMatchObject({ state: 'Solved' });
  });
}
