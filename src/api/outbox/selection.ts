import { Type, type Static } from 'typebox';
import { isAdmin } from '../../engine/rights.ts';
import { normalAddress } from '../../model/address.ts';
import { Id, Name, Options } from '../../model/schema.ts';
import type { Actor } from '../../model/user.ts';
import { findOutgoing, type AnyOutgoing, type OutboxFilter } from '../../store/outbox/outbox.ts';
import type { Db } from '../../store/sql.ts';
import { idParam, notFound, period, periodQuery } from '../params.ts';
import type { Call } from '../route.ts';
import { Status } from './views.ts';

export const MAILERS = ['admin', 'mailer'];

export const Filter = Options({
  status: Status,
  recipient: Type.String({ minLength: 1, maxLength: 254, description: "An address, or a webhook endpoint's name." }),
  set: Id,
  item: Id,
  transport: Type.String({ minLength: 1, maxLength: 100 }),
  folder: Name,
  ...period,
});

/** A mailer's filter covers only what they queued. */
export function filterFor(actor: Actor, given: Static<typeof Filter> & { ids?: string[] }): OutboxFilter {
  const { ids, status, recipient, set, item, transport, folder } = given;
  const queuedBy = isAdmin(actor) ? undefined : actor.email;
  const exact = { ids, status, set, item, transport, folder, queuedBy };
  return { ...exact, recipient: recipient && normalAddress(recipient), ...periodQuery(given) };
}

/** The message in the path. */
export async function ownMessage({ actor, params }: Call<'id'>, db: Db): Promise<AnyOutgoing> {
  const message = await findOutgoing(db, filterFor(actor, { ids: [idParam(params.id, 'message')] }));
  if (!message) throw notFound('message');
  return message;
}
