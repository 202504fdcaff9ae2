import { Type } from 'typebox';
import { Refusal } from '../../model/problem.ts';
import { Nullable } from '../../model/schema.ts';
import { Delegation, sessionIdOf } from '../../model/user.ts';
import { setOwnDelegate } from '../../people/delegates.ts';
import { trialOf } from '../local-mode.ts';
import { route, type Call } from '../route.ts';

const Text = Type.String();

/** A token that leaked must not be enough to hand someone's approvals to another. */
function requireSession({ actor }: Call): void {
  if (!sessionIdOf(actor)) throw new Refusal('forbidden', 'A token cannot do this. Sign in, or ask an administrator.');
}

export const meRoutes = [
  route({
    method: 'get',
    path: '/api/me',
    summary: 'Who your token or session stands for.',
    response: Type.Object({
      email: Text,
      name: Text,
      aliases: Type.Array(Text),
      roles: Type.Array(Text),
      delegate: Nullable(Delegation),
      localMode: Type.Boolean({ description: 'The site sends no real mail, and keeps it in the trial mailbox.' }),
    }),
    async handle({ parts, actor }) {
      const { name = '', delegate = null } = (await parts.registry.user(actor.email)) ?? {};
      return { body: { ...actor, name, delegate, localMode: trialOf(parts) !== undefined } };
    },
  }),
  route({
    method: 'put',
    path: '/api/me/delegate',
    summary: 'From a session: name the user who is asked in your place while you are away.',
    body: Delegation,
    response: Delegation,
    async handle(call) {
      requireSession(call);
      return { body: await setOwnDelegate(call.parts, call.actor, call.body) };
    },
  }),
  route({
    method: 'delete',
    path: '/api/me/delegate',
    summary: 'From a session: end your delegation.',
    status: 204,
    async handle(call) {
      requireSession(call);
      await setOwnDelegate(call.parts, call.actor, null);
      return {};
    },
  }),
];
