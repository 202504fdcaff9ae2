import { join } from 'node:path';
import { Command } from 'commander';
import { Api } from '../client/api.ts';
import { readEnvironment } from '../client/environment.ts';
import { onFatal, stopSignal } from '../client/lifetime.ts';
import { columns, print } from '../client/terminal.ts';
import type { Server } from '../server.ts';
import type { Settings } from '../settings.ts';

const SENDER_MODES = {
  token: 'token: every sender is taken as verified',
  relay: "relay: senders are verified by your relay's Authentication-Results",
  dmarc: 'dmarc: senders are verified by DKIM or SPF',
};

const THINGS_TO_TRY = `In another terminal, in this folder, claim an expense as Ann and approve it as her manager:

  ann=$(npx buckslip token ann@example.com)
  claim=$(BUCKSLIP_TOKEN=$ann npx buckslip submit expenses --subject Taxi --field amount=84.50 --quiet)
  npx buckslip mailbox max@example.com
  npx buckslip reply max@example.com Approved
  npx buckslip audit $claim
`;

function banner({ smtp, domain, senderPolicy, dataDir, databaseUrl, adminToken }: Settings, server: Server): string[] {
  const { url, smtpPort, maildir, admin, isFirstStart } = server;
  const isGenerated = adminToken === undefined;
  const rows = [
    ['Mail in', `SMTP on ${smtp.host} port ${smtpPort}, for FOLDER@${domain}`],
    ['Mail out', maildir ? `local mode: nothing is sent, and mail lands in ${maildir}` : 'through BUCKSLIP_SMTP_URL'],
    ['Senders', SENDER_MODES[senderPolicy.mode]],
    ['Database', databaseUrl ? 'the PostgreSQL server at DATABASE_URL' : `embedded, in ${dataDir}`],
    ['Admin', isGenerated ? `${admin.email}, whose token is kept in ${join(dataDir, 'admin-token')}` : admin.email],
    ...(isGenerated && isFirstStart ? [['Admin token', admin.token]] : []),
  ];
  return [`Buckslip is ready at ${url}`, ...columns(rows).map((row) => `  ${row}`)];
}

/** Sample people must get no real mail, and hold no role in a site that is in use. */
async function offerSamples({ url, admin, maildir }: Server): Promise<string[]> {
  if (!maildir) return [];
  const { isUntouched, loadSamples } = await import('../client/samples.ts');
  const api = new Api(url, admin.token);
  if (!(await isUntouched(api))) return [];
  return ['', `The sample folders are loaded: ${(await loadSamples(api)).join(', ')}.`, ...THINGS_TO_TRY.split('\n')];
}

async function serve({ samples }: { samples?: boolean }): Promise<void> {
  const [{ readSettings }, { startServer }] = await Promise.all([import('../settings.ts'), import('../server.ts')]);
  const settings = readSettings(await readEnvironment());
  const stopped = stopSignal();
  const server = await startServer(settings, { onFatal });
  try {
    print([...banner(settings, server), ...(samples ? await offerSamples(server) : [])]);
    await stopped;
  } finally {
    await server.close();
  }
  print(['Buckslip has stopped.']);
}

export const serveCommand = () =>
  new Command('serve')
    .description('run the server, with settings from the environment or .env')
    .option('--samples', 'load the sample people and tables, if the site is new and in local mode')
    .action(serve);
