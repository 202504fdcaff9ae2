import { approvalTable, startSite } from '../support/site.ts';

test('an item is submitted, approved by a reply, and audited', async () => {
  const site = await startSite();
  try {
    const [clerk, boss] = [await site.user(), site.address('boss')];
    const folder = await site.folder(approvalTable());
    const { id } = await clerk.submit(folder, { subject: 'Train fare', fields: { approvers: [boss], amount: 84 } });

    const [request] = await site.mailTo(boss);
    expect(request.subject).toBe('Approval needed: Train fare');
    await site.reply(request, boss, 'Approved, thanks.');

    expect(await clerk.item(id)).toMatchObject({ state: 'Approved', open: false, request: { outcome: 'approve' } });
    expect(await clerk.trail(id)).toMatchObject([
      { event: 'onCreate', actor: clerk.email, row: 'Submit', from: null, to: 'Pending' },
      { event: 'onReceive', actor: boss, row: 'Approve', to: 'Approved', mail: { evidence: { verified: true } } },
    ]);
    expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true });
  } finally {
    await site.close();
  }
});
