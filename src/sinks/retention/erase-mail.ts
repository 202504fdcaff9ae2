import { randomUUID } from 'node:crypto';
import { endOf, linkTo } from '../../audit/chain.ts';
import type { Sealer } from '../../audit/sealer.ts';
import { erasureStatement } from '../../audit/statements.ts';
import { ERASE } from '../../model/audit.ts';
import { Refusal } from '../../model/problem.ts';
import type { Actor } from '../../model/user.ts';
import { readChain } from '../../store/audit.ts';
import { eraseDetails, eraseKeptMail, lockKeptMail } from '../../store/erasure.ts';
import { findIncident } from '../../store/incidents.ts';
import { Writes } from '../../store/writes.ts';
import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';

/** The entry that refused the mail quotes it, and is alone in the chain of the item that it would have become. */
async function eraseRefusal({ trx, now }: AdminWork, sealer: Sealer, chain: string, actor: Actor, reason: string) {
  const last = (await readChain(trx, chain, 1, 2 ** 31 - 1)).at(-1);
  if (!last) return;
  const place = { itemId: null, folder: last.folder, row: null, from: null, to: null };
  const facts = { ...place, at: now.toISOString(), event: ERASE, actor: actor.email };
  const signature = sealer.sign(erasureStatement({ ...facts, chain }, last.hash));
  const details = { reason, credential: actor.credential, signature };
  const link = linkTo(chain, endOf(last), { ...facts, result: 'applied', details }, randomUUID(), sealer);
  const writes = new Writes();
  writes.add('links', link);
  await writes.commit(trx);
  await eraseDetails(trx, chain, link.position);
}

/** Erases the mail that an incident is about, and all that quotes it, provided that it never reached an item. */
export function eraseMail(parts: AdminParts, actor: Actor, incidentId: string, reason: string) {
  return administer(parts, actor, async (work) => {
    const { trx, audit } = work;
    const remedy = (await findIncident(trx, incidentId))?.remedy;
    const mail = remedy && 'inboxId' in remedy && (await lockKeptMail(trx, remedy.inboxId));
    if (!mail) throw new Refusal('not_found', 'There is no such incident, or it keeps no mail.');
    if (mail.itemId) throw new Refusal('conflict', `The mail has reached the item ${mail.itemId}. Erase that instead.`);
    if (mail.isDue) throw new Refusal('conflict', 'The mail is being tried again.');
    for (const chain of mail.chains) await eraseRefusal(work, parts.sealer, chain, actor, reason);
    await eraseKeptMail(trx, mail);
    audit('incident', incidentId, { status: 'erased', reason });
  });
}
