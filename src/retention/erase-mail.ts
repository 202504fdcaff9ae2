import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import { lockKeptMail } from '../store/retention/erasure.ts';
import { findIncident } from '../store/operations/incidents.ts';
import { administer, type AdminParts } from '../administration/administer.ts';
import { eraseEverywhere } from './erase.ts';

/** Erases the mail that an incident is about, and all that quotes it, provided that it never reached an item. */
export function eraseMail(parts: AdminParts, actor: Actor, incidentId: string, reason: string) {
  return administer(parts, actor, async ({ trx, audit }) => {
    const remedy = (await findIncident(trx, incidentId))?.remedy;
    const inboxId = remedy && 'inboxId' in remedy ? remedy.inboxId : undefined;
    const mail = inboxId && (await lockKeptMail(trx, inboxId));
    if (!mail) throw new Refusal('not_found', 'There is no such incident, or it keeps no mail.');
    if (mail.itemId) throw new Refusal('conflict', `The mail has reached the item ${mail.itemId}. Erase that instead.`);
    if (mail.isDue) throw new Refusal('conflict', 'The mail is being tried again.');
    await eraseEverywhere(trx, parts, { inboxId }, { actor, reason });
    audit('incident', incidentId, { status: 'erased', reason });
  });
}
