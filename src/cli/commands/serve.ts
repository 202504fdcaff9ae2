// The commands that run a server: serve, and demo.
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import type { ItemView } from '../../api/views/items.ts';
import { isLoopback } from '../../model/address.ts';
import { tuneHeap } from '../../runtime/heap.ts';
import type { Server } from '../../server/server.ts';
import { settingsHelp } from '../../server/setting-list.ts';
import type { ServerSettings } from '../../server/settings.ts';
import { Api, path } from '../api.ts';
import { readEnvironment } from '../environment.ts';
import { itemLines } from '../item-lines.ts';
import { columns, Failure, onFatal, print, stopSignal } from '../terminal.ts';
import { entryLines, readTrail } from '../trail.ts';

const importServer = () => Promise.all([import('../../server/settings.ts'), import('../../server/server.ts')]);

const CLAIMANT = 'ann@example.com';
const CLAIM = { subject: 'Train to Leeds', fields: { amount: 84.5, currency: 'GBP' } };
const WORDS = 'Approved, thanks.';

const step = (title: string, lines: string[]) => print(['', title, ...lines.map((line) => `   ${line}`.trimEnd())]);

async function followOneClaim(server: Server, dataDir: string): Promise<void> {
  const { findMail, loadSamples, mailLines, sendReply } = await import('../trial.ts');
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
  const [{ readSettings }, { startServer }] = await importServer();
  const interrupted = stopSignal().then(() => new Failure('The demo was interrupted.'));
  await using folder = await mkdtempDisposable(join(tmpdir(), 'buckslip-demo-'));
  print([`Starting a server of its own in ${folder.path}, which is removed afterwards.`]);
  // Nothing comes from the environment, so no configured database or relay can be reached.
  const own = { BUCKSLIP_DATA: folder.path, BUCKSLIP_PORT: '0', BUCKSLIP_SMTP_PORT: '0', BUCKSLIP_LOG_LEVEL: 'error' };
  const server = await startServer(readSettings(own), { onFatal });
  const failure = await Promise.race([interrupted, followOneClaim(server, folder.path)]).finally(() => server.close());
  if (failure) throw failure;
}

export const demoCommand = () =>
  new Command('demo')
    .description('watch one claim go from submission to audit trail, on a throwaway server')
    .action(demo);

const SENDER_MODES = {
  token: 'token: every sender is taken as verified',
  relay: "relay: senders are verified by your relay's Authentication-Results",
  dmarc: 'dmarc: senders are verified by DKIM or SPF',
};

const THINGS_TO_TRY = `Or, in another terminal, in this folder, claim an expense as Ann and approve it as her manager:

  ann=$(npx buckslip token ann@example.com)
  claim=$(BUCKSLIP_TOKEN=$ann npx buckslip submit expenses --subject Taxi --field amount=84.50 --quiet)
  npx buckslip mailbox max@example.com
  npx buckslip reply max@example.com Approved
  npx buckslip audit $claim
`;

function banner(
  { smtp, domain, senderPolicy, data, databaseUrl, adminToken }: ServerSettings,
  server: Server,
): string[] {
  const { url, smtpPort, maildir, admin, isFirstStart } = server;
  const isGenerated = adminToken === undefined;
  const rows = [
    ['Mail in', `SMTP on ${smtp.host} port ${smtpPort}, for FOLDER@${domain}`],
    ['Mail out', maildir ? `local mode: nothing is sent, and mail lands in ${maildir}` : 'through BUCKSLIP_SMTP_URL'],
    ['Senders', SENDER_MODES[senderPolicy.mode]],
    ['Database', databaseUrl ? 'the PostgreSQL server at DATABASE_URL' : `embedded, in ${data}`],
    ['Admin', isGenerated ? `${admin.email}, whose token is kept in ${join(data, 'admin-token')}` : admin.email],
    ...(isGenerated && isFirstStart ? [['Admin token', admin.token]] : []),
  ];
  return [`Buckslip is ready at ${url}`, ...columns(rows).map((row) => `  ${row}`)];
}

/**
 * Loads the samples and returns their folders, but only on a new site in local mode. Sample people must never get real
 * mail, or a role on a site that is in use.
 */
async function offerSamples({ maildir }: Server, api: Api): Promise<string[]> {
  if (!maildir) return [];
  const { isUntouched, loadSamples, submitSamples } = await import('../trial.ts');
  if (!(await isUntouched(api))) return [];
  const folders = await loadSamples(api);
  await submitSamples(api);
  return folders;
}

/**
 * A service's output goes to logs, which people who are not administrators may read. So a sign-in link is printed only
 * by a site in local mode that no other machine can reach, and only when someone is trying it out.
 */
async function signInLines({ http, url, duties }: ServerSettings, server: Server, api: Api, isWatched: boolean) {
  if (!duties.includes('api')) return [];
  const isPrivate = server.maildir && isLoopback(http.host) && isLoopback(new URL(url ?? server.url).hostname);
  // If no link can be made, the user is sent to "buckslip sign-in", which says why.
  const link =
    isWatched && isPrivate && (await api.post<{ url: string }>('/sign-in/server', {}).catch(() => undefined));
  if (!link) return ['', 'For a link that signs you in to the console, run: npx buckslip sign-in'];
  return [
    '',
    'Open the console. This link works once, within 15 minutes; "npx buckslip sign-in" prints another:',
    '',
    `  ${link.url}`,
  ];
}

async function welcome(settings: ServerSettings, server: Server, samples: boolean): Promise<string[]> {
  const api = new Api(server.url, server.admin.token);
  const folders = samples ? await offerSamples(server, api) : [];
  const signIn = await signInLines(settings, server, api, samples || process.stdout.isTTY);
  if (folders.length === 0) return signIn;
  const loaded = [
    `The sample folders are loaded: ${folders.join(', ')}.`,
    'A few claims wait in the trial mailbox, for you to approve. An e-invoice waits in payables for carl@example.com.',
  ];
  return ['', ...loaded, ...signIn, '', ...THINGS_TO_TRY.split('\n')];
}

async function serve({ samples = false }: { samples?: boolean }): Promise<void> {
  const [{ readSettings }, { startServer }] = await importServer();
  const settings = readSettings(await readEnvironment());
  const stopped = stopSignal();
  tuneHeap();
  const server = await startServer(settings, { onFatal });
  try {
    print([...banner(settings, server), ...(await welcome(settings, server, samples))]);
    await stopped;
  } finally {
    await server.close();
  }
  print(['Buckslip has stopped.']);
}

export const serveCommand = () =>
  new Command('serve')
    .description('run the server, with settings from the environment or .env')
    .option('--samples', 'load the sample people, tables and claims, if the site is new and in local mode')
    .addHelpText('after', () => ['', 'Settings:', ...columns(settingsHelp()).map((row) => `  ${row}`)].join('\n'))
    .action(serve);
