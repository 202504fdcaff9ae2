import { type Company, FORBIDDEN, NO_ROW } from './company.ts';

const options = ['Lisbon', 'Oslo'];

export function poll(company: () => Company) {
  test('the last vote closes it', async () => {
    const { people, answerByMail, lastMail } = company();
    const { ann, ...others } = people;
    const { id } = await ann.submit('poll', { subject: 'Where to?', fields: { options } });
    for (const voter of Object.values(others)) await voter.answer(id, 'Oslo');
    await answerByMail(ann, 'Where to?', 'Lisbon');
    expect(await ann.item(id)).toMatchObject({ state: 'Closed', fields: { votes: { Lisbon: 1, Oslo: 9 } } });
    expect((await lastMail(others.max.email, 'Result: Where to?')).text).toContain('Lisbon: 1\nOslo: 9');
  });

  test('the deadline closes it, with one true vote for each person', async () => {
    const { site, people, answerByMail, mailAbout, refused } = company();
    const { ann, max, dana } = people;
    expect(await refused.submit(ann, 'poll', { fields: { options, votes: { Oslo: 9 } } })).toMatchObject(FORBIDDEN);
    const { id } = await ann.submit('poll', { subject: 'And next year?', fields: { options } });
    await answerByMail(max, 'next year', 'Oslo');
    await answerByMail(max, 'next year', 'Oslo, again');
    await answerByMail(dana, 'next year', 'Lisbon', { dmarc: 'fail' });
    expect(await refused.edit(ann, id, { fields: { options: ['Rome', 'Bern'] } })).toMatchObject(NO_ROW);
    expect(await refused.move(ann, id, { state: 'Closed' })).toMatchObject(NO_ROW);

    await site.wait('3bd');
    expect(await mailAbout(ann.email, 'next year')).toHaveLength(2);
    await site.wait('2bd');
    expect(await refused.answer(ann, id, 'Lisbon')).toMatchObject({ code: 'no_open_request' });
    expect((await ann.item(id)).fields.votes).toEqual({ Lisbon: 0, Oslo: 1 });
  });
}
