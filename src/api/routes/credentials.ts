import { Type } from 'typebox';
import type { AdminParts } from '../../administration/administer.ts';
import { isAdmin } from '../../engine/rights.ts';
import { normalAddress } from '../../model/address.ts';
import { faultAt, Refusal } from '../../model/problem.ts';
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
import { hashNewPassword, PasswordText, provePassword } from '../../people/passwords.ts';
import { closeSession } from '../../people/sessions.ts';
import type { Log } from '../../runtime/log.ts';
import { listSessions, listTokens } from '../../store/credentials.ts';
import { clearCookie, currentSession, requireServerToken, type AuthenticationParts } from '../authentication.ts';
import { idParam, notFound } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';
import { ownSessionView, OwnSessionView, SessionView } from '../views/sign-in.ts';
import { accountInPath } from './users.ts';

export interface CredentialRouteParts extends AdminParts, AuthenticationParts {
  log: Log;
  privilegedAuthors: string[];
}

/** For this long, a sign-in by mail or through the provider stands in for a forgotten password. */
const FRESH_MS = 15 * 60_000;

const Text = Type.String();
const tokenFacts = { id: Text, email: Text, name: Text, issuedBy: Text, createdAt: Text, expiresAt: Nullable(Text) };

function ownSession(parts: CredentialRouteParts, { actor, headers }: RouteCall) {
  if (!sessionIdOf(actor)) throw notFound('session: this request came with a token');
  return currentSession(parts, headers);
}

/**
 * The account to make a credential for. A privileged author can run programs on the server, so being an administrator
 * is not enough to make one for them.
 */
async function accountForCredential(parts: CredentialRouteParts, call: RouteCall<'email'>): Promise<string> {
  const { email } = await accountInPath(parts, call);
  const { actor } = call;
  const reachesHost = actor.credential.kind === 'setting' || parts.privilegedAuthors.includes(actor.email);
  if (reachesHost || !parts.privilegedAuthors.includes(email)) return email;
  throw new Refusal('forbidden', `${email} is a privileged author. This needs another, or the server's own token.`);
}

/** A browser that was left open, or a token that leaked, must not be enough to take an account over. */
async function requireRightToSetPassword(
  parts: CredentialRouteParts,
  call: RouteCall,
  email: string,
  current: string | undefined,
): Promise<void> {
  const { actor, headers } = call;
  if (current !== undefined) {
    if (await provePassword(parts, { email, password: current, ip: call.ip() })) return;
    throw faultAt('/current', 'forbidden', 'The current password is wrong.');
  }
  const bySession = actor.credential.kind === 'session';
  if (isAdmin(actor) && (actor.email !== email || !bySession)) return;
  if (bySession) {
    const { method, createdAt } = (await currentSession(parts, headers)).session;
    if (method !== 'password' && parts.clock() - createdAt.getTime() < FRESH_MS) return;
  }
  throw faultAt('/current', 'forbidden', 'Give the current password, or first sign in afresh by mail.');
}

export const credentialRoutes = (parts: CredentialRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/session',
    summary: "This browser's session, with its CSRF token.",
    response: OwnSessionView,
    handle: async (call) => ({ body: ownSessionView(await ownSession(parts, call)) }),
  }),
  route({
    method: 'delete',
    path: '/api/session',
    summary: 'Sign out.',
    status: 204,
    async handle(call) {
      const { email, id } = (await ownSession(parts, call)).session;
      await closeSession(parts, call.actor, email, id);
      return { headers: { 'set-cookie': clearCookie(parts.url, 'session') } };
    },
  }),
  route({
    method: 'get',
    path: '/api/users/:email/sessions',
    summary: "List a user's sessions.",
    response: Type.Object({ sessions: Type.Array(SessionView) }),
    async handle(call) {
      const { db, clock } = parts;
      return {
        body: { sessions: await listSessions(db, (await accountInPath(parts, call)).email, new Date(clock())) },
      };
    },
  }),
  route({
    method: 'delete',
    path: '/api/users/:email/sessions/:id',
    summary: 'End a session.',
    status: 204,
    async handle(call) {
      await closeSession(
        parts,
        call.actor,
        (await accountInPath(parts, call)).email,
        idParam(call.params.id, 'session'),
      );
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
      const email = await accountForCredential(parts, call);
      await requireRightToSetPassword(parts, call, email, call.body.current);
      await setPassword(parts, call.actor, email, await hashNewPassword(email, call.body.password));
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
      await releaseIdentity(parts, call.actor, (await accountInPath(parts, call)).email);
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
      const email = await accountForCredential(parts, call);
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
      return { body: await issueToken(parts, call.actor, wanted) };
    },
  }),
  route({
    method: 'get',
    path: '/api/users/:email/tokens',
    summary: "List a user's tokens, without their secrets.",
    response: Type.Object({ tokens: Type.Array(Type.Object(tokenFacts)) }),
    handle: async (call) => ({
      body: { tokens: await listTokens(parts.db, (await accountInPath(parts, call)).email) },
    }),
  }),
  route({
    method: 'delete',
    path: '/api/users/:email/tokens/:id',
    summary: 'Revoke a token.',
    status: 204,
    async handle(call) {
      await withdrawToken(
        parts,
        call.actor,
        (await accountInPath(parts, call)).email,
        idParam(call.params.id, 'token'),
      );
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
    async handle({ actor, body }) {
      requireServerToken(actor);
      const email = normalAddress(body.email ?? parts.admin.email);
      const password = newSecret();
      await recoverAccount(parts, actor, email, await hashNewPassword(email, password));
      return { body: { email, password } };
    },
  }),
];
