import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createTransport } from 'nodemailer';
import { Agent, fetch } from 'undici';
import { createHttpServer } from '../../src/api/http-server.ts';
import { readCertificate, renewal } from '../../src/operations/certificate.ts';
import { createLog, masking } from '../../src/runtime/log.ts';
import { eventually } from '../support/process.ts';
import { approvalTable, DOMAIN, confirmationCode, startSite, type Site } from '../support/site.ts';

let site: Site;
let folder: string;

beforeAll(async () => {
  site = await startSite();
  folder = await site.folder(approvalTable());
});
afterAll(() => site.close());

function certificate(name: string) {
  const [cert, key] = ['crt', 'key'].map((ending) => join(site.database.dataDir, `${name}.${ending}`));
  const options = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 2';
  const more = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key];
  execFileSync('openssl', [...options.split(' '), ...more], { stdio: 'ignore' });
  return { cert, key, prefix: 'BUCKSLIP_TLS_' };
}

test('metrics count events, requests and what waits, for the role monitor', async () => {
  await site.admin.submit(folder, { fields: { approvers: [site.address('approver')] } });
  await site.settle();
  const { bytes, headers } = await (await site.user({ roles: ['monitor'] })).call('GET', '/api/metrics');
  expect(headers.get('content-type')).toContain('version=0.0.4');
  expect(bytes.toString().split('\n')).toEqual(
    expect.arrayContaining([
      'buckslip_events_total{event="onCreate",result="applied"} 1',
      'buckslip_deliveries_total{status="sent"} 1',
      'buckslip_http_request_seconds_count{route="POST /api/folders/:name/items",status="201"} 1',
      'buckslip_backlog{queue="outbox"} 0',
      'buckslip_nodes{duty="mail-out"} 1',
    ]),
  );
});

test('a node does only its own duties, and the rest waits for a node that has them', async () => {
  const approver = site.address('approver');
  await site.restart({ settings: { BUCKSLIP_DUTIES: 'api, Timers' } });
  await site.admin.submit(folder, { fields: { approvers: [approver] } });
  expect(await site.mailTo(approver)).toEqual([]);
  expect(site.server().smtpPort).toBeUndefined();
  expect(await site.admin.get('/api/nodes')).toMatchObject({
    nodes: [{ duties: ['api', 'timers'] }],
    unattended: ['mail-in', 'mail-out'],
    backlogs: expect.arrayContaining([{ queue: 'outbox', due: 1, seconds: 0 }]),
  });

  await site.restart({ settings: { BUCKSLIP_DUTIES: 'mail-out' } });
  expect(await site.mailTo(approver)).toHaveLength(1);
  const paths = ['/api/items', '/', '/healthz', '/api/metrics'];
  const answers = await Promise.all(paths.map((path) => site.admin.call('GET', path)));
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 200, 200]);
});

test('with a certificate, HTTP is HTTPS and SMTP offers STARTTLS; a proxy says whom it speaks for', async () => {
  const { cert, key } = certificate('site');
  await site.restart({ settings: { BUCKSLIP_TLS_CERT: cert, BUCKSLIP_TLS_KEY: key } });
  const { url, smtpPort: port } = site.server();
  const ca = readFileSync(cert, 'utf8');
  const page = await fetch(url, { dispatcher: new Agent({ connect: { ca } }) });
  expect([url.slice(0, 6), page.headers.get('strict-transport-security')]).toEqual(['https:', 'max-age=31536000']);
  const mail = { from: 'ann@example.com', to: `postmaster@${DOMAIN}`, text: 'Hello' };
  const sent = await createTransport({ host: '127.0.0.1', port, requireTLS: true, tls: { ca } }).sendMail(mail);
  expect(sent.response).toMatch(/^250/);

  // The proxy is on loopback, where relays are trusted. The sender behind it is not.
  await site.restart({ settings: { BUCKSLIP_SMTP_PROXIES: '127.0.0.1' } });
  const connection = connect(site.server().smtpPort!, '127.0.0.1');
  connection.write('PROXY TCP4 192.0.2.7 127.0.0.1 4000 25\r\n');
  const headers = { 'Authentication-Results': 'mx.example.com; dmarc=pass header.from=example.com' };
  const viaProxy = createTransport({ getSocket: (_options, give) => give(null, { connection }) });
  await viaProxy.sendMail({ ...mail, subject: 'Proxied', headers });
  await site.settle();
  const [latest] = (await site.admin.get('/api/items?folder=postmaster')).items;
  expect(latest).toMatchObject({ subject: 'Proxied', createdBy: null });
});

describe("the site's mail settings", () => {
  const trial = { BUCKSLIP_SMTP_URL: '', BUCKSLIP_SENDER_AUTH: '' };
  const changes = async () =>
    (await site.admin.get('/api/audit?limit=1000')).entries.filter(({ event }) => event === 'site-mode');

  test('change only with the code that the refusal gives, which works once, and the change is audited', async () => {
    const refusal = await site.restart({ settings: trial }).catch((error) => error);
    expect(refusal.message).toContain('the site was real and would be a trial; BUCKSLIP_SMTP_URL was set and would');
    const confirmed = { ...trial, BUCKSLIP_CONFIRM_CHANGE: confirmationCode(refusal) };
    await site.restart({ settings: confirmed });
    expect(await changes()).toMatchObject([
      { value: { differences: expect.arrayContaining(['BUCKSLIP_SENDER_AUTH was relay and would be token']) } },
    ]);

    // A trial believes every sender, so it takes no real mail.
    const refused = await site.admin.call('PUT', '/api/transports/relay', { type: 'sendmail' });
    expect(refused.body).toMatchObject({ code: 'conflict', detail: expect.stringContaining('BUCKSLIP_SENDER_AUTH') });
    await site.admin.ok('PUT', '/api/transports/bin', { type: 'discard' });

    await site.restart({ confirm: true });
    await site.admin.ok('PUT', '/api/transports/relay', { type: 'sendmail' });
    await expect(site.restart({ settings: confirmed })).rejects.toThrow('the site was real and would be a trial');
  });

  test('stay as they were if a confirmed trial is refused for its real mail', async () => {
    const starting = site.restart({ settings: trial, confirm: true });
    await expect(starting).rejects.toThrow('The transport "relay" carries real mail');
    await site.restart();
    expect(await changes()).toHaveLength(2);
  });

  const onServer = process.env.TEST_DATABASE_URL ? test : test.skip;

  onServer('are not got round by losing DATABASE_URL as well', async () => {
    await expect(site.startNode({ ...trial, DATABASE_URL: '' })).rejects.toThrow('but DATABASE_URL is not set');
  });

  onServer('are shared: a node that is left behind stops', async () => {
    const dmarc = { BUCKSLIP_SENDER_AUTH: 'dmarc' };
    await expect(site.startNode(dmarc)).rejects.toThrow('BUCKSLIP_SENDER_AUTH was relay and would be dmarc');
    const stopped = Promise.withResolvers<Error>();
    const behind = await site.startNode({}, stopped.resolve);
    await site.restart({ settings: dmarc, confirm: true });
    expect((await stopped.promise).message).toContain("another node has changed the site's mail settings");
    await eventually('its port is closed', () =>
      fetch(`${behind.url}/healthz`).then(
        () => false,
        () => true,
      ),
    );
    await behind.close();
  });
});

test('a renewed certificate is taken up once its key fits', async () => {
  const files = certificate('renewed');
  const used: string[] = [];
  const renew = renewal(files, await readCertificate(files), ({ cert }) => used.push(cert));
  await renew();
  const next = certificate('next');
  execFileSync('cp', [next.cert, files.cert]);
  await expect(renew()).rejects.toThrow('BUCKSLIP_TLS_CERT and BUCKSLIP_TLS_KEY must name a certificate and its key');
  execFileSync('cp', [next.key, files.key]);
  await renew();
  expect(used).toEqual([readFileSync(next.cert, 'utf8')]);
});

test('a logged error keeps its cause, and loses its secrets and the data hung on it', () => {
  const lines: string[] = [];
  const log = masking(createLog('info', { write: (line) => lines.push(line) }), (words) =>
    words.replaceAll('TOKEN', '*'),
  );
  const cause = new Error('smtp://ann:hunter2@mail.example.com refused bks_abc and claims+TOKEN');
  log.error({ err: Object.assign(new Error('failed', { cause }), { code: 'X', detail: 'Failing row: salary' }) }, 'no');
  expect(lines.join()).not.toMatch(/hunter2|bks_abc|TOKEN|salary/);
  expect(JSON.parse(lines[0])).toMatchObject({
    level: 'error',
    err: { code: 'X', cause: { message: 'smtp://ann:(hidden)@mail.example.com refused bks_(hidden) and claims+*' } },
  });
});

test('a stop waits for a request under way, but not for a connection that has said nothing', async () => {
  const http = createHttpServer();
  await once(http.server.listen(0, '127.0.0.1'), 'listening');
  const { port } = http.server.address() as AddressInfo;
  const silent = connect(port, '127.0.0.1');
  await once(http.server, 'connection');
  const answer = fetch(`http://127.0.0.1:${port}`);
  const [, response] = await once(http.server, 'request');

  // The time of grace never ends.
  const timeouts = jest.spyOn(globalThis, 'setTimeout').mockReturnValueOnce(undefined as never);
  const closing = http.close();
  timeouts.mockRestore();
  await once(silent, 'close');
  response.end('Done');
  expect(await (await answer).text()).toBe('Done');
  await closing;
});
