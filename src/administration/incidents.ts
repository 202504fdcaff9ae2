import type { Incident } from '../model/incident.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import { newId } from '../runtime/crypto.ts';
import type { Sinks } from '../sinks/sinks.ts';
import { LEASE_MS } from '../store/claims.ts';
import { Writes } from '../store/commit.ts';
import { requeueMail } from '../store/inbox/inbox.ts';
import { askForPoll } from '../store/inbox/sources.ts';
import {
  anyUnalerted,
  closeIncident,
  closeRunningIncident,
  findIncident,
  markIncidentRunning,
  openExpiredIncidents,
  takeUnalerted,
} from '../store/incidents.ts';
import { requeueOutgoing } from '../store/outbox/outbox.ts';
import { administer, type AdminParts } from './administer.ts';

/** Incidents that come this soon after an alert wait, and go out together in the next. */
const GATHER_MS = 60_000;
const MAX_IN_ALERT = 50;

/**
 * Closes an incident, and on a retry sets its work going again. Work that fails again becomes a new incident.
 * While an event is run again its incident is a mark, so two administrators cannot both run it, and a crash reopens it.
 */
export async function settleIncident(
  parts: AdminParts & { sinks: Sinks },
  actor: Actor,
  id: string,
  status: 'retried' | 'dismissed',
): Promise<Incident> {
  const incident = await administer(parts, actor, async ({ trx, now, audit }) => {
    const found = await findIncident(trx, id);
    if (!found) throw new Refusal('not_found', 'There is no such incident.');
    if (!(await closeIncident(trx, { id }, status))) throw new Refusal('conflict', `It was already ${found.status}.`);
    const { remedy, kind, itemId } = found;
    if (status === 'retried' && 'event' in remedy)
      await markIncidentRunning(trx, id, new Date(now.getTime() + LEASE_MS));
    if (status === 'retried' && 'inboxId' in remedy) await requeueMail(trx, remedy.inboxId, now);
    if (status === 'retried' && 'outboxId' in remedy) await requeueOutgoing(trx, remedy.outboxId, now);
    if (status === 'retried' && 'source' in remedy) await askForPoll(trx, remedy.source);
    audit('incident', id, { status, kind, itemId });
    return found;
  });
  const { remedy } = incident;
  if (status === 'retried' && 'event' in remedy) {
    await parts.sinks.submit({ events: [{ event: remedy.event }] });
    await closeRunningIncident(parts.db, id);
  }
  return { ...incident, status };
}

function alertText(incidents: Incident[], url: string): string {
  const lines = incidents.slice(0, MAX_IN_ALERT).map(({ id, kind, at, folder, itemId, detail, remedy }) => {
    const place = [folder && `folder ${folder}`, itemId && `item ${itemId}`].filter(Boolean).join(', ');
    const next =
      'retriesItself' in remedy ? 'It is tried again by itself.' : `To retry: POST ${url}/api/incidents/${id}/retry`;
    return `${at}  ${kind}${place && ` (${place})`}\n${detail}\n${next}`;
  });
  if (incidents.length > MAX_IN_ALERT) lines.push(`There are ${incidents.length - MAX_IN_ALERT} more.`);
  return [...lines, `All open incidents: GET ${url}/api/incidents`].join('\n\n');
}

/** Mails the administrator about new incidents, and says whether there were any. */
export async function alertOfIncidents(
  { db, clock }: AdminParts,
  { to, sender, url }: { to: string; sender: string; url: string },
): Promise<boolean> {
  await openExpiredIncidents(db, new Date(clock()));
  if (!(await anyUnalerted(db))) return false;
  return db.transaction(async (trx) => {
    const now = new Date(clock());
    const incidents = await takeUnalerted(trx, now, new Date(now.getTime() - GATHER_MS));
    if (incidents.length === 0) return false;
    const subject = `Buckslip: ${incidents.length} new incident${incidents.length > 1 ? 's' : ''}`;
    const letter = { kind: 'alert' as const, to: [to], subject, text: alertText(incidents, url) };
    const at = now.toISOString();
    const writes = new Writes();
    writes.add('outboxRows', { id: newId(), itemId: null, folder: null, sender, letter, at, dueAt: at });
    await writes.commit(trx);
    return true;
  });
}
