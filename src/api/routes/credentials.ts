import { Type } from 'typebox';
import { isAdmin } from '../../engine/rights.ts';
import { normalAddress } from '../../model/address.ts';
import { Refusal } from '../../model/problem.ts';
import { Address, Nullable, Options, Strict } from '../../model/schema.ts';
import { Moment, parseMoment } from '../../model/time.ts';
import { issuerFor, sessionIdOf } from '../../model/user.ts';
import {
  issueToken,
  newSecret,
  recoverAccount,
  releaseIdentity,
  setPassword,
  withdrawToken,
} from '../../people/credentials.ts';
import { hashNewPassword, PasswordText, requireRightToSetPassword } from '../../people/passwords.ts';
import { closeSession } from '../../people/sessions.ts';
import { listSessions, listTokens } from '../../store/credentials.ts';
import { clearCookie, currentSession, requireServerToken } from '../authentication.ts';
import { idParam, notFound } from '../params.ts';
import { route, type Call } from '../route.ts';
import { ownSessionView, OwnSessionView, SessionView } from '../views/sign-in.ts';
import { ownAccount } from './users.ts';

const Text = Type.String();
const tokenFacts = { id: Text, email: Text, name: Text, issuedBy: Text, createdAt: Text, expiresAt: Nullable(Text) };

function ownSession({ parts, actor, headers }: Call) {
  if (!sessionIdOf(actor)) throw notFound('session: this request came with a token');
  return currentSession(parts, headers);
}

/** The account to make a credential for. A privileged author's is as good as a shell, which no role gives. */
async function accountToOpen(call: Call<'email'>): Promise<string> {
  const { email } = await ownAccount(call);
  const { actor, parts } = call;
  const reachesHost = actor.credential.kind === 'setting' || parts.privilegedAuthors.includes(actor.email);
  if (reachesHost || !parts.privilegedAuthors.includes(email)) return email;
  throw new Refusal('forbidden', `${email} is a privileged author. This needs another, or the server's own token.`);
}

export const credentialRoutes = [
  route({
    method: 'get',
    path: '/api/session',
    summary: "This browser's session, with its CSRF token.",
    response: OwnSessionView,
    handle: async (call) => ({ body: ownSessionView(await ownSession(call)) }),
  }),
  route({
    method: 'delete',
    path: '/api/session',
    summary: 'Sign out.',
    status: 204,
    async handle(call) {
      const { email, id } = (await ownSession(call)).session;
      await closeSession(call.parts, call.actor, email, id);
      return { headers: { 'set-cookie': clearCookie(call.parts.url, 'session') } };
    },
  }),
  route({
    method: 'get',
    path: '/api/users/:email/sessions',
    summary: "List a user's sessions.",
    response: Type.Object({ sessions: Type.Array(SessionView) }),
    async handle(call) {
      const { db, clock } = call.parts;
      return { body: { sessions: await listSessions(db, (await ownAccount(call)).email, new Date(clock())) } };
    },
  }),
  route({
    method: 'delete',
    path: '/api/users/:email/sessions/:id',
    summary: 'End a session.',
    status: 204,
    async handle(call) {
      await closeSession(call.parts, call.actor, (await ownAccount(call)).email, idParam(call.params.id, 'session'));
      return {};
    },
  }),
  route({
    method: 'put',
    path: '/api/users/:email/password',
    summary: "Change your own password or, as an administrator, set anyone's. It ends their other sessions.",
    body: Strict({ password: PasswordText, current: Type.Optional(PasswordText) }),
    response: Type.Object({ email: Text, issuedBy: Text }),
    async handle(call) {
      const email = await accountToOpen(call);
      await requireRightToSetPassword(call, email, call.body.current);
      await setPassword(call.parts, call.actor, email, await hashNewPassword(email, call.body.password));
      return { body: { email, issuedBy: issuerFor(email, call.actor) } };
    },
  }),
  route({
    method: 'delete',
    path: '/api/users/:email/identity',
    summary: 'Release an account from its identity at the OpenID provider. Its next sign-in pins it again.',
    roles: ['admin'],
    status: 204,
    async handle(call) {
      await releaseIdentity(call.parts, call.actor, (await ownAccount(call)).email);
      return {};
    },
  }),
  route({
    method: 'post',
    path: '/api/users/:email/tokens',
    summary: 'Issue an API token: your own from a session or, as an administrator, any. It is shown only here.',
    body: Options({ name: Type.String({ maxLength: 200 }), expiresAt: Moment }),
    status: 201,
    response: Type.Object({ token: Text, ...tokenFacts }),
    async handle(call) {
      const email = await accountToOpen(call);
      // A token that could issue another would outlive its own expiry.
      if (!isAdmin(call.actor) && !sessionIdOf(call.actor)) {
        throw new Refusal('forbidden', 'A token cannot issue another. Sign in, or ask an administrator.');
      }
      const { name = '', expiresAt } = call.body;
      const wanted = {
        email,
        name,
        expiresAt: expiresAt === undefined ? null : parseMoment('expiresAt', expiresAt, 'end'),
      };
      return { body: await issueToken(call.parts, call.actor, wanted) };
    },
  }),
  route({
    method: 'get',
    path: '/api/users/:email/tokens',
    summary: "List a user's tokens, without their secrets.",
    response: Type.Object({ tokens: Type.Array(Type.Object(tokenFacts)) }),
    handle: async (call) => ({ body: { tokens: await listTokens(call.parts.db, (await ownAccount(call)).email) } }),
  }),
  route({
    method: 'delete',
    path: '/api/users/:email/tokens/:id',
    summary: 'Revoke a token.',
    status: 204,
    async handle(call) {
      await withdrawToken(call.parts, call.actor, (await ownAccount(call)).email, idParam(call.params.id, 'token'));
      return {};
    },
  }),
  route({
    method: 'post',
    path: '/api/recovery',
    summary: "With the server's own token: restore an administrator, with a new password and no other access.",
    roles: ['admin'],
    body: Options({ email: Address }),
    response: Type.Object({ email: Text, password: Text }),
    async handle({ parts, actor, body }) {
      requireServerToken(actor);
      const [email, password] = [normalAddress(body.email ?? parts.admin.email), newSecret()];
      await recoverAccount(parts, actor, email, await hashNewPassword(email, password));
      return { body: { email, password } };
    },
  }),
];
