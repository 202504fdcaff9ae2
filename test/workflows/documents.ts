import { type Company, FORBIDDEN, NO_ROW, saying } from './company.ts';

const APPROVED = { fields: { approval: 'approved' } };

export function documents(company: () => Company) {
  test.each([
    ['approved', 'Approved'],
    ['rejected', 'Rejected'],
  ])('a document that is mailed in is %s for good', async (approval, state) => {
    const { site, people, mailIn, lastMail, refused } = company();
    const { ann, max } = people;
    const subject = `Policy to be ${approval}`;
    const { id } = await mailIn('documents', { from: ann.email, subject });
    expect((await lastMail(max.email, subject)).text).toContain(id);
    expect(await max.edit(id, { fields: { approval } })).toMatchObject({ state });
    expect((await lastMail(ann.email, subject)).text).toContain(`${approval} by max@example.com`);
    for (const who of [ann, site.admin]) expect(await refused.edit(who, id, { text: 'New' })).toMatchObject(NO_ROW);
  });

  test('a creator cannot set the approval, edit, or skip to it', async () => {
    const { people, refused } = company();
    const { ann, max } = people;
    expect(await refused.submit(ann, 'documents', APPROVED)).toMatchObject(FORBIDDEN);
    const { id } = await ann.submit('documents', { subject: 'Plan' });
    expect(await refused.edit(ann, id, APPROVED)).toMatchObject(FORBIDDEN);
    expect(await refused.edit(ann, id, { text: 'Another plan' })).toMatchObject(NO_ROW);
    for (const who of [ann, max]) expect(await refused.move(who, id, { name: 'Approve' })).toMatchObject(NO_ROW);
  });

  test('an approver cannot approve their own work, under any name', async () => {
    const { people, refused, mailIn, withProfile } = company();
    const { ann, max, dana } = people;
    expect(await refused.submit(max, 'documents', APPROVED)).toMatchObject(saying('cannot have an approval'));
    await withProfile(max, { roles: ['staff', 'approver', 'agent'], aliases: ['mm@example.com'] }, async () => {
      expect(await refused.submit(max, 'documents', { onBehalfOf: ann.email })).toMatchObject(saying('own account'));
      const { id } = await mailIn('documents', { from: 'mm@example.com', subject: 'Pay rise' });
      expect(await refused.edit(max, id, APPROVED)).toMatchObject(saying('your own document'));
      expect(await dana.edit(id, APPROVED)).toMatchObject({ state: 'Approved' });
    });
    expect(await mailIn('documents', { from: ann.email, subject: 'Forged plan', dmarc: 'fail' })).toBeUndefined();
  });

  test('an approver cannot change what they approve, even as an administrator', async () => {
    const { people, refused, withProfile } = company();
    const { ann, max } = people;
    const { id } = await ann.submit('documents', { subject: 'Budget', text: '100' });
    const patches = [
      { ...APPROVED, text: '900' },
      { ...APPROVED, subject: 'Bonus' },
      { fields: { approval: 'approved', cost: 900 } },
    ];
    for (const patch of patches) expect(await refused.edit(max, id, patch)).toMatchObject(FORBIDDEN);
    await withProfile(max, { roles: ['approver', 'admin'] }, async () => {
      for (const patch of patches) expect(await refused.edit(max, id, patch)).toMatchObject(saying('nothing else'));
    });
  });
}
