import { createTransport } from 'nodemailer';
import { startPostfix, whyNoPostfix } from '../support/postfix.ts';
import { eventually, freePort } from '../support/process.ts';
import { approvalTable, DOMAIN, startSite, type Site } from '../support/site.ts';

const obstacle = whyNoPostfix();

(obstacle && process.env.CI !== 'true' ? describe.skip : describe)('behind Postfix', () => {
  let site: Site;
  let postfix: Awaited<ReturnType<typeof startPostfix>>;
  let port: number;

  beforeAll(async () => {
    if (obstacle) throw new Error(`${obstacle}, and with CI=true these tests must run.`);
    port = await freePort();
    site = await startSite({ BUCKSLIP_SMTP_URL: `smtp://127.0.0.1:${port}`, BUCKSLIP_SENDER_AUTH: 'token' });
    postfix = await startPostfix({ postfix: port, buckslip: site.server().smtpPort, mailboxes: site.sink.port });
  });
  afterAll(() => Promise.all([postfix?.stop(), site?.close()]));

  const fromOutside = (mail: object) =>
    createTransport({
      host: '127.0.0.1',
      port,
      localAddress: '127.0.0.2',
      requireTLS: true,
      tls: { rejectUnauthorized: false },
    }).sendMail({ from: 'boss@example.com', subject: 'Hello', text: 'Hello', ...mail });

  async function submitFor(approver: string): Promise<string> {
    const folder = await site.folder(approvalTable());
    const { id } = await site.admin.submit(folder, { subject: 'Ladder', fields: { approvers: [approver] } });
    await site.settle();
    const { messages } = await site.admin.get('/api/outbox');
    expect(messages).toContainEqual(expect.objectContaining({ itemId: id, status: 'sent' }));
    return id;
  }

  test('a request goes out, its reply decides, and a receipt follows', async () => {
    const id = await submitFor('boss@example.com');
    const request = await site.sink.next('boss@example.com');
    expect(JSON.stringify(request.headers.get('received'))).toContain('mx.example.com (Postfix)');

    const to = request.replyTo!.value[0].address;
    await fromOutside({ to, subject: `Re: ${request.subject}`, inReplyTo: request.messageId, text: 'Approve' });
    expect((await site.sink.next('boss@example.com')).headers.get('auto-submitted')).toBe('auto-replied');
    expect(await site.admin.item(id)).toMatchObject({ state: 'Approved' });
    expect((await site.admin.trail(id)).at(-1)).toMatchObject({ actor: 'boss@example.com', row: 'Approve' });
  });

  test('mail to no folder is refused, and is taken soon after the folder is made', async () => {
    const to = `orders@${DOMAIN}`;
    await expect(fromOutside({ to })).rejects.toMatchObject({ responseCode: 550 });
    await site.folder(undefined, {}, 'orders');
    await eventually('Postfix asks again', () => fromOutside({ to }).catch(() => undefined));
    const item = await eventually(
      'it arrives',
      async () => (await site.admin.get('/api/items?folder=orders')).items[0],
    );
    expect(item).toMatchObject({ subject: 'Hello', from: 'boss@example.com' });
  });

  test('nothing is relayed for the outside', async () => {
    await expect(fromOutside({ to: 'clerk@example.com' })).rejects.toThrow('Relay access denied');
  });

  test("Postfix's bounce of a request becomes an incident", async () => {
    site.sink.refuse('gone@example.com');
    const id = await submitFor('gone@example.com');
    const incident = await eventually('the bounce is read', async () =>
      (await site.admin.get('/api/incidents')).incidents.find(({ itemId }) => itemId === id),
    );
    expect(incident).toMatchObject({ kind: 'delivery', detail: expect.stringContaining('gone@example.com') });
    expect(await site.admin.item(id)).toMatchObject({ state: 'Pending' });
  });
});
