import { type Company, FORBIDDEN, NO_ROW, saying } from './company.ts';

export function leave(company: () => Company) {
  const day = (ahead: number) => new Date(company().site.now() + ahead * 86_400_000).toISOString().slice(0, 10);
  const forAnn = (ahead: number) => ({
    onBehalfOf: 'ann@example.com',
    fields: { firstDay: day(ahead), lastDay: day(ahead + 4) },
  });

  test("an agent posts, the employee's manager approves, and the employee can withdraw in time", async () => {
    const { site, people, lastMail, answerByMail, refused } = company();
    const { ann, max, hana } = people;
    const { id, createdBy, fields } = await hana.submit('leave', forAnn(30));
    expect(createdBy).toBe(ann.email);
    expect((await lastMail(ann.email, 'Your leave')).text).toContain('hana@example.com has asked');
    for (const who of [ann, hana]) expect(await refused.answer(who, id, 'approve')).toMatchObject(FORBIDDEN);

    await site.wait('2bd');
    await answerByMail(max, fields.firstDay, 'Approved');
    expect((await lastMail(hana.email, 'Your leave')).text).toContain('approved by max@example.com');
    const longer = { fields: { lastDay: day(60) } };
    expect(await refused.edit(ann, id, longer)).toMatchObject(NO_ROW);
    expect(await refused.move(ann, id, { name: 'Withdraw', ...longer })).toMatchObject(saying('as it stands'));
    expect(await ann.move(id, 'Withdraw')).toMatchObject({ state: 'Withdrawn' });
  });

  test('leave that has begun cannot be taken back', async () => {
    const { people, refused } = company();
    const { id } = await people.hana.submit('leave', forAnn(0));
    await people.max.answer(id, 'approve');
    for (const fields of [{}, { firstDay: day(2) }]) {
      expect(await refused.move(people.ann, id, { name: 'Withdraw', fields })).toMatchObject(NO_ROW);
    }
  });

  test('an agent is not asked as a delegate', async () => {
    const { people, withProfile } = company();
    const { max, hana } = people;
    await withProfile(max, { delegate: { to: hana.email } }, async () => {
      const { id, request } = await hana.submit('leave', forAnn(40));
      expect(request.pending).toEqual([max.email]);
      expect(await max.answer(id, 'reject')).toMatchObject({ state: 'Rejected' });
    });
  });

  test('it takes an agent who is not the manager, an employee who has one, and days in order', async () => {
    const { people, refused, withProfile } = company();
    const { carl, max, hana } = people;
    expect(await refused.submit(carl, 'leave', forAnn(9))).toMatchObject(FORBIDDEN);
    await withProfile(max, { roles: ['agent'] }, async () => {
      expect(await refused.submit(max, 'leave', forAnn(9))).toMatchObject(saying('someone else must post it'));
    });
    const stranger = { ...forAnn(9), onBehalfOf: 'nobody@example.com' };
    expect(await refused.submit(hana, 'leave', stranger)).toMatchObject(saying('has no manager'));
    const backwards = { fields: { firstDay: day(9), lastDay: day(8) } };
    expect(await refused.submit(carl, 'leave', backwards)).toMatchObject(saying('before the first'));
  });
}
