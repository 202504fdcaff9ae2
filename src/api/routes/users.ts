import { Type } from 'typebox';
import { isAdmin } from '../../engine/rights.ts';
import { Moment, parseMoment } from '../../model/moment.ts';
import { Refusal } from '../../model/problem.ts';
import { Nullable, Options } from '../../model/schema.ts';
import { newUser, UserSchema, type User } from '../../model/user.ts';
import { issueToken, putUser, withdrawToken } from '../../sinks/administration/users.ts';
import { listTokens } from '../../store/tokens.ts';
import { listUsers } from '../../store/users.ts';
import { addressParam, idParam, notFound, PageOf, pageQuery, pagingByName } from '../params.ts';
import { route, type Call } from '../route.ts';

const Text = Type.String();
const UserView = Type.Object({ email: Text, ...UserSchema.properties });
const tokenFacts = { id: Text, email: Text, name: Text, issuedBy: Text, createdAt: Text, expiresAt: Nullable(Text) };

/** The user in the path, who must be the caller unless that is an administrator. */
async function ownAccount({ parts, actor, params }: Call<'email'>): Promise<User> {
  const user = await parts.registry.user(addressParam(params.email));
  if (!isAdmin(actor) && user?.email !== actor.email) throw new Refusal('forbidden', 'This needs the role admin.');
  if (!user) throw notFound('user');
  return user;
}

export const userRoutes = [
  route({
    method: 'get',
    path: '/api/me',
    summary: 'Who your token stands for.',
    response: Type.Object({ email: Text, aliases: Type.Array(Text), roles: Type.Array(Text) }),
    handle: async ({ actor }) => ({ body: actor }),
  }),
  route({
    method: 'get',
    path: '/api/users',
    summary: 'List the users.',
    roles: ['admin'],
    query: Options(pagingByName),
    response: PageOf('users', UserView),
    async handle({ parts, query }) {
      const { rows: users, next } = await listUsers(parts.db, pageQuery(query));
      return { body: { users, next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/users/:email',
    summary: 'Read your own account or, as an administrator, any.',
    response: UserView,
    handle: async (call) => ({ body: await ownAccount(call) }),
  }),
  route({
    method: 'put',
    path: '/api/users/:email',
    summary: 'Add a user, or replace all that is known of one.',
    roles: ['admin'],
    body: Options({
      email: Type.String({ description: 'Ignored, so that what was read can be put back.' }),
      ...UserSchema.properties,
    }),
    response: UserView,
    async handle({ parts, actor, params, body }) {
      const user = newUser(addressParam(params.email), body);
      await putUser(parts, actor, user);
      return { body: user };
    },
  }),
  route({
    method: 'post',
    path: '/api/users/:email/tokens',
    summary: 'Issue an API token. It is shown only here.',
    // A token that could issue another would outlive its own expiry, and hide who issued it.
    roles: ['admin'],
    body: Options({ name: Type.String({ maxLength: 200 }), expiresAt: Moment }),
    status: 201,
    response: Type.Object({ token: Text, ...tokenFacts }),
    async handle(call) {
      const { email } = await ownAccount(call);
      const { name = '', expiresAt } = call.body;
      const wanted = { email, name, expiresAt: expiresAt ? parseMoment('expiresAt', expiresAt, 'end') : null };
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
];
