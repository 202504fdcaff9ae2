import { type Company, FORBIDDEN, NO_ROW, saying } from './company.ts';

export function expenses(company: () => Company) {
  const claim = (subject: string) => company().people.ann.submit('expenses', { subject, fields: { amount: 84.1 } });

  test('the manager is reminded, approves by mail, and then nothing can change', async () => {
    const { site, people, mailAbout, lastMail, answerByMail, refused } = company();
    const { ann, max } = people;
    const { id } = await claim('Train fare');
    await site.wait('2bd');
    expect(await mailAbout(max.email, 'Train fare')).toHaveLength(2);
    await answerByMail(max, 'Train fare', 'Approved, thanks.');
    expect((await lastMail(ann.email, 'Train fare')).text).toContain('approved by max@example.com');

    for (const who of [ann, site.admin]) {
      expect(await refused.edit(who, id, { fields: { amount: 8400 } })).toMatchObject(NO_ROW);
      expect(await refused.remove(who, id)).toMatchObject(NO_ROW);
    }
  });

  test('a correction voids the mail that showed the old amount', async () => {
    const { site, people, lastMail, answerByMail, stateOf } = company();
    const { ann, max } = people;
    const { id } = await claim('Hotel');
    const stale = await lastMail(max.email, 'Hotel');
    await ann.edit(id, { fields: { amount: 900 } });
    await site.reply(stale, max.email, 'Approve');
    expect(await stateOf(id)).toBe('Pending');

    await answerByMail(max, 'Hotel', 'Reject. Too dear.');
    expect((await lastMail(ann.email, 'Hotel')).text).toMatch(/rejected by max@example.com\.\s+Too dear/);
  });

  test('a claimant can withdraw, and cannot approve', async () => {
    const { site, people, lastRequest, stateOf, refused, withProfile } = company();
    const { ann, max } = people;
    await withProfile(max, { delegate: { to: ann.email } }, async () => {
      const { id, request } = await claim('Taxi');
      expect(request.pending).toEqual([max.email]);
      expect(await refused.answer(ann, id, 'approve')).toMatchObject(FORBIDDEN);
      expect(await refused.move(ann, id, { state: 'Approved' })).toMatchObject(NO_ROW);
      expect(await refused.edit(ann, id, { fields: { approved: true } })).toMatchObject({ code: 'invalid_fields' });
      expect(await refused.edit(max, id, { fields: { amount: 1 } })).toMatchObject(FORBIDDEN);

      const mail = await lastRequest(max.email, 'Taxi');
      await site.reply(mail, max.email, 'Approve', { dmarc: 'fail' });
      await site.reply(mail, ann.email, 'Approve');
      expect(await stateOf(id)).toBe('Pending');
      expect(await ann.move(id, 'Withdraw')).toMatchObject({ state: 'Withdrawn', open: false });
    });
  });

  test('a claim needs an amount, a manager and a verified sender', async () => {
    const { people, refused, mailIn, withProfile } = company();
    const { ann, max, dana } = people;
    const item = { fields: { amount: 5 } };
    expect(await refused.submit(ann, 'expenses', {})).toMatchObject({ problems: [{ path: '/fields/amount' }] });
    expect(await refused.submit(dana, 'expenses', item)).toMatchObject(saying('dana@example.com has no manager'));
    await withProfile(max, { active: false }, async () => {
      expect(await refused.submit(ann, 'expenses', item)).toMatchObject(saying('has no manager'));
    });
    expect(await mailIn('expenses', { from: ann.email, subject: 'Forged claim', dmarc: 'fail' })).toBeUndefined();
  });
}
