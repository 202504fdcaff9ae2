import { Type, type TProperties } from 'typebox';
import { administer, type AdminParts, type AdminWork } from '../../administration/administer.ts';
import { MAX_IN_SET, Recipients } from '../../mail/out/mail-set.ts';
import { steerMany, steerOne, VERBS, type OutboxVerb } from '../../mail/out/steer.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { Refusal } from '../../model/problem.ts';
import { Id, Options } from '../../model/schema.ts';
import { AlreadyDone, Writes } from '../../store/commit.ts';
import { isConflict } from '../../store/database/errors.ts';
import { findResponse, type StoredResponse } from '../../store/idempotency.ts';
import { route, type Route, type RouteCall } from '../route.ts';
import { idempotencyKeyOf } from '../submit.ts';
import { Filter, filterFor, MAILERS, outgoingInPath, outgoingView, OutgoingView } from '../views/outbox.ts';

export interface OutboxSteeringRouteParts extends AdminParts {
  tokens: ReplyTokens;
}

const MAX_TRIES = 3;

const SUMMARIES: Record<OutboxVerb, string> = {
  hold: 'Keep queued mail from going until it is released',
  release: 'Let held mail go, at its send time',
  cancel: 'Give up mail that is queued, held or failed',
  resend: 'Start a new cycle of attempts, for those who did not get it',
};

const now = Type.Boolean({ description: 'It goes at once, whatever its send time. This hurries queued mail too.' });
const optionsOfMany = (verb: OutboxVerb): TProperties => (verb === 'release' ? { now } : {});
const optionsOfOne = (verb: OutboxVerb): TProperties =>
  verb === 'resend' ? { to: Recipients(1), cc: Recipients(0), bcc: Recipients(0) } : optionsOfMany(verb);

const SELECTION = {
  ids: Type.Array(Id, { minItems: 1, maxItems: MAX_IN_SET }),
  ...Filter.properties,
  all: Type.Literal(true, { description: 'Needed where nothing else is given.' }),
};

const Steered = Type.Object({
  changed: Type.Integer(),
  sending: Type.Array(Type.String(), {
    description: 'These were being sent. It applies to any that come back unsent.',
  }),
  more: Type.Boolean({ description: `More than ${MAX_IN_SET} matched. Repeat the request for the rest.` }),
});

/** The change, its audit entry and the answer to its Idempotency-Key commit together. */
async function commitOnce(
  parts: OutboxSteeringRouteParts,
  call: RouteCall,
  steer: (work: AdminWork) => Promise<{ id?: string; changed?: number }>,
  tries = 1,
): Promise<StoredResponse> {
  const key = idempotencyKeyOf(call);
  try {
    return await administer(parts, call.actor, async (work) => {
      const kept = key && (await findResponse(work.trx, key.email, key.key));
      if (kept && kept.fingerprint === key.fingerprint) return kept.response;
      if (kept) throw new Refusal('key_reused', 'This Idempotency-Key was used for a different request.');
      const response = { status: 200, body: await steer(work) };
      const writes = new Writes();
      const quoted = { itemIds: [], outboxId: response.body.id };
      if (key) writes.add('idempotentResponses', { ...key, ...quoted, response, at: work.now.toISOString() });
      await writes.commit(work.trx);
      return response;
    });
  } catch (error) {
    if (tries < MAX_TRIES && (isConflict(error) || error instanceof AlreadyDone))
      return commitOnce(parts, call, steer, tries + 1);
    throw error;
  }
}

export const outboxSteeringRoutes = (parts: OutboxSteeringRouteParts): Route[] =>
  VERBS.flatMap((verb) => [
    route({
      method: 'post',
      path: `/api/outbox/${verb}`,
      summary: `${SUMMARIES[verb]}: all that matches the ids, the set and the filter.`,
      roles: MAILERS,
      raisesEvents: true,
      body: Options({ ...SELECTION, ...optionsOfMany(verb) }),
      response: Steered,
      async handle(call) {
        const { actor, body } = call;
        if (!Object.keys(body).some((key) => key in SELECTION)) {
          throw new Refusal('bad_request', 'Say which: give ids, a set, a filter, or "all": true.');
        }
        const order = { verb, now: 'now' in body && body.now === true ? true : undefined };
        return commitOnce(parts, call, (work) => steerMany(work, filterFor(actor, body), order));
      },
    }),
    route({
      method: 'post',
      path: `/api/outbox/:id/${verb}`,
      summary: `${SUMMARIES[verb]}: one message.`,
      roles: MAILERS,
      raisesEvents: true,
      body: Options(optionsOfOne(verb)),
      response: OutgoingView,
      handle: (call) =>
        commitOnce(parts, call, async (work) => {
          await steerOne(work, (await outgoingInPath(call, work.trx)).id, { ...call.body, verb });
          return outgoingView(parts, await outgoingInPath(call, work.trx));
        }),
    }),
  ]);
