import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import type { ItemView } from '../../api/views/items.ts';
import { Api, path } from '../client/api.ts';
import { Failure } from '../client/failure.ts';
import { itemLines } from '../client/item-lines.ts';
import { onFatal, stopSignal } from '../client/lifetime.ts';
import { print } from '../client/terminal.ts';
import { entryLines, readTrail } from '../client/trail.ts';
import type { Server } from '../../server/server.ts';

const CLAIMANT = 'ann@example.com';
const CLAIM = { subject: 'Train to Leeds', fields: { amount: 84.5, currency: 'GBP' } };
const WORDS = 'Approved, thanks.';

const step = (title: string, lines: string[]) => print(['', title, ...lines.map((line) => `   ${line}`.trimEnd())]);

async function followOneClaim(server: Server, dataDir: string): Promise<void> {
  const { loadSamples } = await import('../client/samples.ts');
  const { findMail, mailLines, sendReply } = await import('../client/trial-mailbox.ts');
  const admin = new Api(server.url, server.admin.token);
  step('1. The sample tables are published.', [(await loadSamples(admin)).join(', ')]);

  const { token } = await admin.post<{ token: string }>(path`/users/${CLAIMANT}/tokens`, {});
  const claim = await new Api(server.url, token).post<ItemView>('/folders/expenses/items', CLAIM);
  step(`2. ${CLAIMANT} submits a claim over HTTP.`, itemLines(claim));

  await server.settle();
  const [manager = ''] = claim.request?.pending ?? [];
  const mail = await findMail(dataDir, manager);
  step('3. The table asks her manager by mail.', mailLines(mail));

  const smtpUrl = `smtp://127.0.0.1:${server.smtpPort}`;
  await sendReply(admin, smtpUrl, { mail, from: manager, words: WORDS });
  const decided = await admin.get<ItemView>(path`/items/${claim.id}`);
  step(`4. ${manager} replies "${WORDS}" through ${smtpUrl}.`, itemLines(decided));

  const trail = (await readTrail(admin, claim.id)).flatMap((entry) => entryLines(entry));
  step('5. The audit trail tells the story.', trail);
  const { ok } = await admin.get<{ ok: boolean }>('/audit/verify');
  if (!ok || decided.state !== 'Approved') throw new Failure('The claim should be approved, with a sound trail.');
  print(['', 'The claim is approved, and every hash of the audit trail checks out.']);
}

async function demo(): Promise<void> {
  const [{ readSettings }, { startServer }] = await Promise.all([
    import('../../server/settings.ts'),
    import('../../server/server.ts'),
  ]);
  const interrupted = stopSignal().then(() => new Failure('The demo was interrupted.'));
  const dataDir = await mkdtemp(join(tmpdir(), 'buckslip-demo-'));
  let server: Server | undefined;
  try {
    print([`Starting a server of its own in ${dataDir}, which is removed afterwards.`]);
    // Nothing comes from the environment, so no configured database or relay can be reached.
    const own = { BUCKSLIP_DATA: dataDir, BUCKSLIP_PORT: '0', BUCKSLIP_SMTP_PORT: '0', BUCKSLIP_LOG_LEVEL: 'error' };
    server = await startServer(readSettings(own), { onFatal });
    const failure = await Promise.race([interrupted, followOneClaim(server, dataDir)]);
    if (failure) throw failure;
  } finally {
    await server?.close();
    await rm(dataDir, { recursive: true, force: true });
  }
}

export const demoCommand = () =>
  new Command('demo')
    .description('watch one claim go from submission to audit trail, on a throwaway server')
    .action(demo);
