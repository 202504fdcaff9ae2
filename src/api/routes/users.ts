import { Type } from 'typebox';
import type { AdminParts } from '../../administration/administer.ts';
import { csvOf } from '../../documents/table-file.ts';
import { isAdmin } from '../../engine/rights.ts';
import { Refusal } from '../../model/problem.ts';
import { Nullable, Options, Strict } from '../../model/schema.ts';
import { Delegation, newUser, sessionIdOf, UserSchema, type User } from '../../model/user.ts';
import { importUsers } from '../../people/import-users.ts';
import { putUser, setOwnDelegate } from '../../people/users.ts';
import type { Registry } from '../../sinks/registry.ts';
import { listUsers } from '../../store/users.ts';
import { localModeOf, type LocalModeParts } from '../local-mode.ts';
import { addressParam, notFound, PageOf, pageQuery, pagingByName } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';

export type UserRouteParts = AdminParts & LocalModeParts;

const Text = Type.String();

/** A token that leaked must not be enough to hand someone's approvals to another. */
function requireSession({ actor }: RouteCall): void {
  if (!sessionIdOf(actor)) throw new Refusal('forbidden', 'A token cannot do this. Sign in, or ask an administrator.');
}

const UserView = Type.Object({ email: Text, ...Type.Required(UserSchema).properties });

const ImportBody = Strict({
  csv: Type.Optional(Type.String({ description: 'The text of a CSV file.' })),
  base64: Type.Optional(Type.String({ description: 'In place of `csv`: the bytes of a CSV or XLSX file.' })),
  dryRun: Type.Optional(Type.Boolean()),
  dates: Type.Optional(Type.Enum(['dmy', 'mdy'], { description: 'How to read a date such as 01/02/2027.' })),
});

/** The user whom the path names. Only an administrator may name someone other than themselves. */
export async function accountInPath(
  parts: { registry: Registry },
  { actor, params }: RouteCall<'email'>,
): Promise<User> {
  const user = await parts.registry.user(addressParam(params.email));
  if (!isAdmin(actor) && user?.email !== actor.email) throw new Refusal('forbidden', 'This needs the role admin.');
  if (!user) throw notFound('user');
  return user;
}

export const userRoutes = (parts: UserRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/users',
    summary: 'List or search the users.',
    roles: ['admin'],
    query: Options({
      q: Type.String({ maxLength: 100, description: 'Words, each a part of the name or of an address, in any case.' }),
      role: Type.String({ maxLength: 100 }),
      active: Type.Enum(['true', 'false']),
      ...pagingByName,
    }),
    response: PageOf('users', UserView),
    async handle({ query }) {
      const filter = { q: query.q, role: query.role, active: query.active && query.active === 'true' };
      const { rows: users, next } = await listUsers(parts.db, { ...filter, ...pageQuery(query) });
      return { body: { users, next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/users/:email',
    summary: 'Read your own account or, as an administrator, any.',
    response: UserView,
    handle: async (call) => ({ body: await accountInPath(parts, call) }),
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
    async handle({ actor, params, body }) {
      const user = newUser(addressParam(params.email), body);
      await putUser(parts, actor, user);
      return { body: user };
    },
  }),
  route({
    method: 'post',
    path: '/api/users/import',
    summary: 'Add and change users from CSV or XLSX, all or none. What the file leaves out stays as it is.',
    roles: ['admin'],
    takes: 'files',
    body: ImportBody,
    response: Type.Object({
      created: Type.Array(UserView),
      updated: Type.Array(UserView),
      unchanged: Type.Integer(),
      warnings: Type.Array(Text),
    }),
    async handle({ actor, body: { csv, base64 = '', dryRun = false, dates } }) {
      const { readUsers } = await import('../../people/users-csv.ts');
      const file = readUsers(await csvOf(csv === undefined ? Buffer.from(base64, 'base64') : Buffer.from(csv)), dates);
      const report = await importUsers(parts, actor, file, dryRun);
      return { body: { ...report, warnings: [...file.warnings, ...report.warnings] } };
    },
  }),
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
    async handle({ actor }) {
      const { name = '', delegate = null } = (await parts.registry.user(actor.email)) ?? {};
      return { body: { ...actor, name, delegate, localMode: localModeOf(parts) !== undefined } };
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
      return { body: await setOwnDelegate(parts, call.actor, call.body) };
    },
  }),
  route({
    method: 'delete',
    path: '/api/me/delegate',
    summary: 'From a session: end your delegation.',
    status: 204,
    async handle(call) {
      requireSession(call);
      await setOwnDelegate(parts, call.actor, null);
      return {};
    },
  }),
];
