import { Type, type Static } from 'typebox';
import { badValue } from './problem.ts';
import { isLoopback } from './address.ts';
import { Strict } from './schema.ts';

const Given = (description: string) => Type.Optional(Type.String({ minLength: 1, maxLength: 10_000, description }));

/** How Buckslip signs in to a server: with a password, or with OAuth2. `checkLogin` says which keys go together. */
export const LoginSchema = Strict({
  user: Type.String({ title: 'a user name on one line', pattern: '^\\P{Cc}+$', maxLength: 500 }),
  password: Given('For a sign-in without OAuth2.'),
  tokenUrl: Given('The OAuth2 token endpoint. It must be https, except on loopback.'),
  clientId: Given('The OAuth2 client.'),
  clientSecret: Given('A public client, which needs a refresh token, has none.'),
  scope: Given('The OAuth2 scopes, separated by spaces.'),
  refreshToken: Given('Without one, the client-credentials grant is used.'),
});

export type Login = Static<typeof LoginSchema>;
type Secrets = Omit<Login, 'user'>;

/** Whether one signs in with a password and the other with OAuth2. */
export const differInMethod = (a: Secrets | undefined, b: Secrets | undefined): boolean =>
  a !== undefined && b !== undefined && Boolean(a.tokenUrl) !== Boolean(b.tokenUrl);

const OAUTH_KEYS = ['tokenUrl', 'clientId', 'clientSecret', 'scope', 'refreshToken'] as const;

function isSafeForSecrets(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  return !username && !password && (protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname)));
}

function faultOf(login: Secrets): [key: keyof Login, message: string] | undefined {
  const oauthKey = OAUTH_KEYS.find((key) => login[key]);
  if (login.password) return oauthKey && [oauthKey, 'is for OAuth2, and cannot go with a password'];
  if (!oauthKey) return ['password', 'is required, or else tokenUrl and clientId for OAuth2'];
  if (!login.tokenUrl) return ['tokenUrl', 'is required for OAuth2'];
  if (!isSafeForSecrets(login.tokenUrl))
    return ['tokenUrl', 'must be an https URL with no user in it (http on loopback)'];
  if (!login.clientId) return ['clientId', 'is required for OAuth2'];
  if (!login.clientSecret && !login.refreshToken) return ['clientSecret', 'is required without a refreshToken'];
  return undefined;
}

/** Refuses a login that cannot work or is not safe. `at` is its place in the document. */
export function checkLogin(login: Secrets, at = '/login'): void {
  const fault = faultOf(login);
  if (fault) throw badValue(`${at}/${fault[0]}`, fault[1]);
}
