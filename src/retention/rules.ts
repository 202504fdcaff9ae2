import { administer, type AdminParts } from '../administration/administer.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import {
  removeHold,
  removeRetention,
  saveHold,
  saveRetention,
  type LegalHold,
  type RetentionRule,
} from '../store/retention.ts';

/** A hold is audited as administration. In the item's own trail, the people whom it concerns would see it. */
export const placeHold = (parts: AdminParts, actor: Actor, itemId: string, reason: string): Promise<LegalHold> =>
  administer(parts, actor, async ({ trx, now, audit }) => {
    const hold = { itemId, reason, placedBy: actor.email, placedAt: now };
    await saveHold(trx, hold);
    audit('hold', itemId, { held: true, reason });
    return hold;
  });

export const liftHold = (parts: AdminParts, actor: Actor, itemId: string): Promise<void> =>
  administer(parts, actor, async ({ trx, audit }) => {
    if (!(await removeHold(trx, itemId))) throw new Refusal('not_found', 'The item is under no legal hold.');
    audit('hold', itemId, { held: false });
  });

export const setRetention = (parts: AdminParts, actor: Actor, rule: RetentionRule): Promise<void> =>
  administer(parts, actor, async ({ trx, audit }) => {
    await saveRetention(trx, rule);
    audit('retention', rule.folder, { days: rule.days, includeOpen: rule.includeOpen });
  });

export const endRetention = (parts: AdminParts, actor: Actor, folder: string): Promise<void> =>
  administer(parts, actor, async ({ trx, audit }) => {
    if (await removeRetention(trx, folder)) audit('retention', folder, { days: null });
  });
