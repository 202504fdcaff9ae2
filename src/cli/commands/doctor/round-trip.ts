import type { EntryView } from '../../../api/views/audit.ts';
import type { ItemView } from '../../../api/views/items.ts';
import { isAddress } from '../../../model/address.ts';
import { fault, ok, type Diagnosis } from '../../../operations/diagnosis.ts';
import { path, type Api } from '../../client/api.ts';
import { Failure } from '../../client/failure.ts';
import { poll } from '../../../runtime/clock.ts';
import { readTrail } from '../../client/trail.ts';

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

async function sending(api: Api, id: string, deadline: number): Promise<Diagnosis> {
  const mail = await poll(deadline - performance.now(), async () => {
    const first = (await api.get<{ messages: Outgoing[] }>('/outbox', { item: id })).messages.at(-1);
    return first?.status !== 'sending' && first?.attempts.length ? first : undefined;
  });
  if (!mail) return fault('mail out', 'The request is still in the outbox. See the transports, and the duty mail-out.');
  const reply = mail.attempts.at(-1)?.recipients[0]?.reply ?? mail.status;
  return mail.status === 'sent' ? ok('mail out', `The request was taken: ${reply}`) : fault('mail out', reply);
}

function verdictOn(entry: EntryView | undefined): Diagnosis {
  if (!entry) return fault('mail in', 'No reply came in time. If one was sent, see where mail for the domain goes.');
  const evidence = entry.mail ? ` Sender check: ${entry.mail.evidence.detail}` : '';
  if (entry.mail && entry.answer) return ok('mail in', `The reply counted as "${entry.answer.choice}".${evidence}`);
  return fault('mail in', `No reply by mail counted: ${entry.reason ?? 'it was answered another way.'}${evidence}`);
}

/** Asks someone for real, through a folder of its own, and reports on each leg of the way. */
export async function roundTrip(api: Api, to: string, waitMs: number, tell: (news: string) => void) {
  if (!isAddress(to)) throw new Failure(`--mail must be a mail address, not "${to}".`);
  const deadline = performance.now() + waitMs;
  await api.put(path`/workflows/${FOLDER}`, TABLE);
  await api.put(path`/folders/${FOLDER}`, { workflow: FOLDER, submitters: ['role:admin'] });
  const content = { subject: 'A test of approval by mail', text: 'Please reply "Approved".', fields: { to } };
  const { id } = await api.post<ItemView>(path`/folders/${FOLDER}/items`, content);

  const sent = await sending(api, id, deadline);
  if (sent.level !== 'ok') return [sent];
  tell(`A request is on its way to ${to}. Reply to it with "Approved".`);
  const next = async () => (await readTrail(api, id))[1];
  return [sent, verdictOn(await poll(deadline - performance.now(), next))];
}
