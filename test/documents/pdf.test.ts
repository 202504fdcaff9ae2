import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createTransport } from 'nodemailer';
import { extractText } from 'unpdf';
import { Office } from '../../src/documents/office.ts';
import { findProgram } from '../../src/runtime/program.ts';
import { approvalTable, DOMAIN, startSite, type Site } from '../support/site.ts';
import { docx, linkingDocuments, odf, paragraph, PNG } from './office-files.ts';

const soffice = await findProgram('soffice');
const isConfined = await new Office(undefined).isConfined();
if (!soffice) console.warn('LibreOffice is not installed, so the tests of conversion are skipped.');
else if (!isConfined) console.warn('Linux namespaces are not allowed here, so the tests of confinement are skipped.');

const textOf = async (pdf: Buffer) => (await extractText(new Uint8Array(pdf), { mergePages: true })).text;
const picturesIn = (pdf: Buffer) => pdf.toString('latin1').split('/Subtype/Image').length - 1;

(soffice ? describe : describe.skip)('with LibreOffice', () => {
  let site: Site;
  let dir: string;
  let places: string[];
  const fetched: string[] = [];
  const secrets = {
    'secret.txt': 'SECRET',
    'secret.csv': 'SECRET',
    'secret.png': PNG,
    'secret.odt': odf('text', '<text:p>SECRET</text:p>'),
  };
  const outside = createServer(({ url }, response) => {
    fetched.push(url!);
    response.end(secrets[url!.slice(1)]);
  });

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), 'buckslip-outside-'));
    for (const [name, content] of Object.entries(secrets)) writeFileSync(join(dir, name), content);
    await once(outside.listen(0, '127.0.0.1'), 'listening');
    places = [pathToFileURL(dir).href, `http://127.0.0.1:${(outside.address() as any).port}`];
    site = await startSite({ BUCKSLIP_LIBREOFFICE: 'soffice' });
  });
  afterAll(async () => {
    await site.close();
    outside.close();
    rmSync(dir, { recursive: true });
  });

  (isConfined ? test : test.skip).each(['links.odt', 'links.ods', 'links.odp', 'links.rtf'])(
    '%s can load no file and no URL',
    async (filename) => {
      const pdf = await new Office('soffice').convert({ filename, bytes: linkingDocuments(places)[filename] }, 'pdf');
      const text = await textOf(pdf);
      expect([/Own\s+words/.test(text), text.includes('SECRET'), picturesIn(pdf), fetched]).toEqual([
        true,
        false,
        0,
        [],
      ]);
    },
  );

  test('unconfined, its profile still keeps a document from the network and from the text of files', async () => {
    const wrapper = join(dir, 'wrapper');
    writeFileSync(wrapper, `#!/bin/sh\nexec '${soffice}' "$@"`, { mode: 0o700 });
    const office = new Office(wrapper);
    const text = await textOf(
      await office.convert({ filename: 'a.ods', bytes: linkingDocuments(places)['links.ods'] }, 'pdf'),
    );
    expect([await office.isConfined(), text.includes('Own words'), text.includes('SECRET'), fetched]).toEqual([
      false,
      true,
      false,
      [],
    ]);
  });

  test('an attachment is converted once, by its real format, and is gone with its item', async () => {
    const original = docx(paragraph('Invoice 4711'));
    const attachments = [{ filename: '--help $(id).DOC', base64: original.toString('base64') }];
    const {
      id,
      attachments: [{ url }],
    } = await site.admin.submit(await site.folder(), { attachments });
    const { bytes, headers } = await site.admin.call('GET', `${url}/pdf`);
    expect([await textOf(bytes), headers.get('content-type')]).toEqual(['Invoice 4711', 'application/pdf']);
    // Each conversion has an id of its own in it.
    expect((await site.admin.call('GET', `${url}/pdf`)).bytes).toEqual(bytes);
    expect((await site.admin.call('GET', url)).bytes).toEqual(original);
    await site.admin.ok('POST', `/api/items/${id}/erase`, { reason: 'Asked for' });
    expect((await site.admin.call('GET', `${url}/pdf`)).status).toBe(404);
  });

  test.each(['pdf', 'messages/origin/pdf'])(
    '%s shows headers and inline pictures, and no remote one or token',
    async (path) => {
      const [asked, folder] = [site.address('ann'), await site.folder()];
      await site.admin.submit(await site.folder(approvalTable(`{ to: '${asked}' }`)));
      const replyTo = (await site.mailTo(asked))[0].replyTo!.value[0].address!;
      const remote = places
        .map((at) => `<img src="${at}/secret.png"><iframe src="${at}/secret.txt"></iframe>`)
        .join('');
      const { message } = await createTransport({ streamTransport: true, buffer: true }).sendMail({
        from: 'Bob <bob@example.com>',
        cc: replyTo,
        subject: 'Grüße <b>',
        html: `<p>Write to ${replyTo.replace('+', '&plus;')}</p><img src="cid:logo">${remote}`,
        attachments: [
          { filename: 'logo.png', content: PNG, cid: 'logo' },
          { filename: 'fare.txt', content: '12' },
        ],
      });
      await site.deliverRaw('bob@example.com', `${folder}@${DOMAIN}`, message as Buffer);
      const [{ id }] = (await site.admin.get(`/api/items?folder=${folder}`)).items;
      const { bytes } = await site.admin.call('GET', `/api/items/${id}/${path}`);
      const text = await textOf(bytes);
      for (const words of ['Grüße <b>', 'Bob <bob@example.com>', 'fare.txt (2 bytes)', 'Write to'])
        expect(text).toContain(words);
      expect(text).not.toContain(/\+(\w+)/.exec(replyTo)![1]);
      expect([picturesIn(bytes), fetched]).toEqual([1, []]);
    },
  );
});
