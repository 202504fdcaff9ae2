import { join } from 'node:path';
import { Command } from 'commander';
import { isLoopback } from '../../model/address.ts';
import { tuneHeap } from '../../runtime/heap.ts';
import type { Settings } from '../../server/settings.ts';
import type { Server } from '../../server/server.ts';
import { settingsHelp } from '../../server/setting-list.ts';
import { Api } from '../client/api.ts';
import { readEnvironment } from '../client/environment.ts';
import { onFatal, stopSignal } from '../client/lifetime.ts';
import { columns, print } from '../client/terminal.ts';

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

function banner({ smtp, domain, senderPolicy, data, databaseUrl, adminToken }: Settings, server: Server): string[] {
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

/** Sample people must get no real mail, and hold no role in a site that is in use. It gives the folders, if any. */
async function offerSamples({ maildir }: Server, api: Api): Promise<string[]> {
  if (!maildir) return [];
  const { isUntouched, loadSamples, submitSamples } = await import('../client/samples.ts');
  if (!(await isUntouched(api))) return [];
  const folders = await loadSamples(api);
  await submitSamples(api);
  return folders;
}

/**
 * A service's output is kept in logs, which more people read than may be administrators. So the link is printed only
 * by a site in local mode that no other machine can reach, and only where someone is trying it out.
 */
async function signInLines({ http, url, duties }: Settings, server: Server, api: Api, isWatched: boolean) {
  if (!duties.includes('api')) return [];
  const isPrivate = server.maildir && isLoopback(http.host) && isLoopback(new URL(url ?? server.url).hostname);
  // The command says why, if the account cannot be signed in to.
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

async function welcome(settings: Settings, server: Server, samples: boolean): Promise<string[]> {
  const api = new Api(server.url, server.admin.token);
  const folders = samples ? await offerSamples(server, api) : [];
  const signIn = await signInLines(settings, server, api, samples || process.stdout.isTTY);
  if (folders.length === 0) return signIn;
  const loaded = [
    `The sample folders are loaded: ${folders.join(', ')}.`,
    'A few claims wait in the trial mailbox, for you to approve.',
  ];
  return ['', ...loaded, ...signIn, '', ...THINGS_TO_TRY.split('\n')];
}

async function serve({ samples = false }: { samples?: boolean }): Promise<void> {
  const [{ readSettings }, { startServer }] = await Promise.all([
    import('../../server/settings.ts'),
    import('../../server/server.ts'),
  ]);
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
