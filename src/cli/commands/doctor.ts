import type { Command } from 'commander';
import type { EntryView } from '../../api/views/audit.ts';
import type { ItemView } from '../../api/views/items.ts';
import { isAddress } from '../../model/address.ts';
import { fault, ok, type Diagnosis } from '../../operations/diagnosis.ts';
import { poll } from '../../runtime/clock.ts';
import { ApiFailure, connect, path, type Api } from '../api.ts';
import { clientCommand, withApi, type ClientOptions } from '../command.ts';
import { localSite, readEnvironment } from '../environment.ts';
import { columns, Failure, print, printJson, warn } from '../terminal.ts';
import { readTrail } from '../trail.ts';

const FOLDER = 'buckslip-doctor';

const TABLE = {
  description: 'Used by "buckslip doctor --mail" to test mail in both directions.',
  final: ['Answered', 'Lapsed'],
  rows: [
    { event: 'onCreate', newState: 'Asked' },
    { event: 'onEnter', state: 'Asked', action: 'ask({ to: item.fields.to, self: true })' },
    ...['approve', 'reject'].map((outcome) => ({ event: 'onReceive', state: 'Asked', outcome, newState: 'Answered' })),
    { event: 'onTimer', state: 'Asked', after: '1d', newState: 'Lapsed' },
  ],
};

interface Outgoing {
  status: string;
  attempts: { recipients: { reply: string }[] }[];
}

async function checkSending(api: Api, id: string, deadline: number): Promise<Diagnosis> {
  const mail = await poll(deadline - performance.now(), async () => {
    const first = (await api.get<{ messages: Outgoing[] }>('/outbox', { item: id })).messages.at(-1);
    return first?.status !== 'sending' && first?.attempts.length ? first : undefined;
  });
  if (!mail) return fault('mail out', 'The request is still in the outbox. See the transports, and the duty mail-out.');
  const reply = mail.attempts.at(-1)?.recipients[0]?.reply ?? mail.status;
  return mail.status === 'sent' ? ok('mail out', `The request was taken: ${reply}`) : fault('mail out', reply);
}

function checkReply(entry: EntryView | undefined): Diagnosis {
  if (!entry) return fault('mail in', 'No reply came in time. If one was sent, see where mail for the domain goes.');
  const evidence = entry.mail ? ` Sender check: ${entry.mail.evidence.detail}` : '';
  if (entry.mail && entry.answer) return ok('mail in', `The reply counted as "${entry.answer.choice}".${evidence}`);
  return fault('mail in', `No reply by mail counted: ${entry.reason ?? 'it was answered another way.'}${evidence}`);
}

/** Sends a real request from a folder of its own, and reports on the outgoing mail and on the reply. */
async function roundTrip(api: Api, to: string, waitMs: number, tell: (news: string) => void) {
  if (!isAddress(to)) throw new Failure(`--mail must be a mail address, not "${to}".`);
  const deadline = performance.now() + waitMs;
  await api.put(path`/workflows/${FOLDER}`, TABLE);
  await api.put(path`/folders/${FOLDER}`, { workflow: FOLDER, submitters: ['role:admin'] });
  const content = { subject: 'A test of approval by mail', text: 'Please reply "Approved".', fields: { to } };
  const { id } = await api.post<ItemView>(path`/folders/${FOLDER}/items`, content);

  const sent = await checkSending(api, id, deadline);
  if (sent.level !== 'ok') return [sent];
  tell(`A request is on its way to ${to}. Reply to it with "Approved".`);
  const next = async () => (await readTrail(api, id))[1];
  return [sent, checkReply(await poll(deadline - performance.now(), next))];
}

interface Options extends ClientOptions {
  mail?: string;
  wait: string;
}

async function examine({ url, mail, wait }: Options): Promise<Diagnosis[]> {
  if (!(Number(wait) > 0)) throw new Failure('--wait must be a number of minutes.');
  let api: Api;
  let findings: Diagnosis[];
  try {
    const environment = await readEnvironment();
    api = await connect(environment, url ?? localSite(environment).url);
    ({ findings } = await api.post<{ findings: Diagnosis[] }>('/doctor', {}));
  } catch (error) {
    if (url || error instanceof ApiFailure || !(error instanceof Failure)) throw error;
    const { examineStopped } = await import('../../server/examine-stopped.ts');
    const stopped = await examineStopped(readEnvironment);
    // A faulty .env fails both the connection and the check of the settings, and is reported only once.
    const detail = error.lines.join(' ');
    return stopped.some((found) => found.detail === detail) ? stopped : [...stopped, fault('server', detail)];
  }
  if (!mail) return findings;
  return [...findings, ...(await roundTrip(api, mail, Number(wait) * 60_000, (news) => warn([news])))];
}

export const doctorCommand = (): Command =>
  clientCommand('doctor')
    .description('check the settings, database, transports and sources')
    .option('--mail <address>', 'also send a real request to this address, and wait for its reply')
    .option('--wait <minutes>', 'how long to wait for that', '10')
    .action(async (options: Options) => {
      const findings = await examine(options);
      if (options.json) printJson({ findings });
      else print(columns(findings.map(({ level, subject, detail }) => [level, subject, detail])));
      if (findings.some(({ level }) => level === 'fault')) process.exitCode = 1;
    });

type Reindex = { progress: { done: number; total: number } | null };

export const reindexCommand = (): Command =>
  clientCommand('reindex')
    .description('index every item and read every file again, in the background')
    .option('--status', 'only show how far it has come')
    .action(({ status, ...options }: ClientOptions & { status?: boolean }) =>
      withApi(options, async (api) => {
        const value = await (status ? api.get<Reindex>('/reindex') : api.post<Reindex>('/reindex', {}));
        const { progress } = value;
        const state = progress ? `${progress.done} of ${progress.total} items are done.` : 'No reindex is under way.';
        return { value, lines: [status ? state : `Started. ${state} To follow it: buckslip reindex --status`] };
      }),
    );
