import { type Company, FORBIDDEN, NO_ROW, saying } from './company.ts';

export function renewals(company: () => Company) {
  const contract = (subject: string, noticeBy: string) => ({ subject, fields: { supplier: 'Acme', noticeBy } });

  async function waitUntil(date: string) {
    const { site } = company();
    await site.wait(`${Date.parse(date) - site.now()}ms`);
  }

  test('the timers follow the date, and come round again after a renewal', async () => {
    const { people, mailAbout, lastMail, answerByMail, stateOf } = company();
    const { ann, max, dana, lee } = people;
    const { id } = await ann.submit('renewals', contract('Cleaning', '2031-06-30'));
    await lee.edit(id, { fields: { noticeBy: '2032-02-29' } });
    await waitUntil('2031-12-30T23:59Z');
    expect(await mailAbout(ann.email, 'Cleaning')).toEqual([]);
    await waitUntil('2031-12-31');
    expect((await lastMail(ann.email, 'Cleaning')).text).toContain('notice to Acme is 2032-02-29');

    await waitUntil('2032-01-30');
    await answerByMail(max, 'Cleaning', 'Renew');
    expect(await ann.item(id)).toMatchObject({ state: 'Running', fields: { noticeBy: '2033-02-28' } });

    const lastYears = await company().lastRequest(max.email, 'Cleaning');
    await waitUntil('2033-01-29');
    await company().site.reply(lastYears, max.email, 'Renew');
    await waitUntil('2033-02-21');
    await answerByMail(dana, 'Cleaning', 'Cancel');
    expect(await stateOf(id)).toBe('Cancelled');
    expect((await lastMail(lee.email, 'Cleaning')).text).toContain('dana@example.com says to cancel');
  });

  test('an owner can neither put off the decision nor take it', async () => {
    const { site, people, refused } = company();
    const { ann, dana, lee } = people;
    const later = { fields: { noticeBy: '2099-01-01' } };
    const anns = await ann.submit('renewals', contract('Coffee', '2098-01-01'));
    expect(await refused.edit(ann, anns.id, later)).toMatchObject(FORBIDDEN);
    const lees = await lee.submit('renewals', contract('Law library', '2098-01-01'));
    expect(await refused.edit(lee, lees.id, later)).toMatchObject(saying('Someone else must amend'));

    const { id } = await lee.submit('renewals', contract('Plants', '2020-01-01'));
    await site.settle();
    expect(await refused.answer(lee, id, 'renew')).toMatchObject(FORBIDDEN);
    expect(await refused.edit(lee, id, later)).toMatchObject(NO_ROW);
    expect(await dana.answer(id, 'cancel')).toMatchObject({ state: 'Cancelled' });
  });

  test('a contract needs an owner with a manager', async () => {
    const { people, refused } = company();
    const problem = await refused.submit(people.dana, 'renewals', contract('Jet', '2098-01-01'));
    expect(problem).toMatchObject(saying('has no manager'));
  });
}
