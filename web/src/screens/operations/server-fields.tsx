import type { Login } from '../../../../src/model/login.ts';
import { Choice, ExactInput, SecretInput, useText, IntegerInput } from '../../settings/fields.tsx';
import { TextArea } from '../../ui/form.tsx';

const TLS = { '': 'Automatic', implicit: 'TLS from the start', starttls: 'STARTTLS', none: 'None' };
const LOGIN_METHODS = { password: 'With a password', oauth: 'With OAuth2' };

export type LoginMethod = keyof typeof LOGIN_METHODS | 'none';

export const loginMethodOf = (login: Partial<Login> | undefined): LoginMethod =>
  login ? (login.tokenUrl ? 'oauth' : 'password') : 'none';

/** Keeps only the parts of a login that the chosen method uses. */
export function loginFor(way: LoginMethod, login: Partial<Login> = {}): Partial<Login> | undefined {
  const { user, password, tokenUrl, clientId, clientSecret, scope, refreshToken } = login;
  return {
    none: undefined,
    password: { user, password },
    oauth: { user, tokenUrl, clientId, clientSecret, scope, refreshToken },
  }[way];
}

/** Fills in the parts of former logins, so that switching back to another method finds its secrets. */
export const withFormerLogins = (login: Partial<Login> | undefined, former: { login?: Partial<Login> }[] = []): Login =>
  Object.assign({}, ...former.toReversed().map((one) => one.login), login) as Login;

export const SECRETS_NOTE = 'Secrets are stored enciphered. If you change the server, give them again.';

/** The fields for the address of an IMAP or SMTP server. */
export function ServerFields({ example }: { example: string }) {
  return (
    <>
      <ExactInput name="host" label="Host" required placeholder={example} />
      <div className="columns">
        <IntegerInput name="port" label="Port" placeholder="Automatic" />
        <Choice name="tls" label="Encryption" of={TLS} />
      </div>
      <TextArea
        name="ca"
        label="Certificates to trust"
        rows={2}
        spellCheck={false}
        hint="As PEM. Only for a server whose certificate no public authority has signed."
      />
    </>
  );
}

export function LoginFields({ optional, oauthHasNoUser }: { optional?: boolean; oauthHasNoUser?: boolean }) {
  const way = useText('way');
  return (
    <>
      <Choice name="way" label="Sign in" of={optional ? { none: 'Not at all', ...LOGIN_METHODS } : LOGIN_METHODS} />
      {(way === 'password' || (way === 'oauth' && !oauthHasNoUser)) && (
        <div className="columns">
          <ExactInput name="login.user" label="User" required />
          {way === 'password' && <SecretInput name="login.password" label="Password" required />}
        </div>
      )}
      {way === 'oauth' && (
        <>
          <ExactInput name="login.tokenUrl" label="Token address" required placeholder="https://" />
          <div className="columns">
            <ExactInput name="login.clientId" label="Client ID" required />
            <SecretInput name="login.clientSecret" label="Client secret" />
          </div>
          <ExactInput name="login.scope" label="Scope" />
          <SecretInput
            name="login.refreshToken"
            label="Refresh token"
            hint="Without one, the client signs in by its secret alone."
          />
        </>
      )}
    </>
  );
}
