import { Type } from 'typebox';
import type { ConfigurationKind, Configured } from './configuration.ts';
import type { Json } from './json.ts';
import { differInMethod, LoginSchema } from './login.ts';
import { Name, Strict } from './schema.ts';

const { Optional } = Type;

const ConnectionSchema = Strict({
  url: Type.String({ maxLength: 2000, description: 'Every call goes to this URL, or to one below it.' }),
  headers: Optional(
    Type.Record(Type.String(), Type.String({ maxLength: 10_000 }), {
      maxProperties: 50,
      description: 'Sent with every call. The values are secrets.',
    }),
  ),
  login: Optional(
    Strict(
      { ...LoginSchema.properties, user: Optional(LoginSchema.properties.user) },
      { description: 'A user and a password for Basic authentication, or an OAuth2 client.' },
    ),
  ),
  folders: Type.Array(Name, { maxItems: 1000, description: 'Only the tables of these folders may call it.' }),
});

/** An outside service that scripts can `call`. Tables and letters know it only by its name. */
export const CONNECTION = {
  noun: 'connection',
  schema: ConnectionSchema,
  changesType: (before, after) => differInMethod(before.login, after.login),
} satisfies ConfigurationKind<typeof ConnectionSchema>;
export type Connection = Configured<typeof CONNECTION>;

export const CALL_METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

/** How a call ended, as scripts see it in `result`. */
export type CallResult = {
  connection: string;
  path: string;
  ok: boolean;
  /** Null if no answer came. */
  status: number | null;
  body: Json;
  /** Why it is not `ok`. */
  error: string | null;
};
