import type { Login } from '../../../../src/model/login.ts';
import { Choice, Exact, SecretInput, useText, Whole } from '../../settings/fields.tsx';
import { TextArea } from '../../ui/form.tsx';

const TLS = { '': 'Automatic', implicit: 'TLS from the start', starttls: 'STARTTLS', none: 'None' };
const WAYS = { password: 'With a password', oauth: 'With OAuth2' };

export type Way = keyof typeof WAYS | 'none';

export const wayOf = (login: Login | undefined): Way => (login ? (login.tokenUrl ? 'oauth' : 'password') : 'none');

/** Only the parts of a login that belong to the way that is chosen. */
export function loginBy(way: Way, login: Partial<Login> = {}): Partial<Login> | undefined {
  const { user, password, tokenUrl, clientId, clientSecret, scope, refreshToken } = login;
  return {
    none: undefined,
    password: { user, password },
    oauth: { user, tokenUrl, clientId, clientSecret, scope, refreshToken },
  }[way];
}

/** A login with the parts of former ones filled in, so that going back to another way finds its secrets. */
export const withFormerLogins = (login: Login | undefined, former: { login?: Login }[] = []): Login =>
  Object.assign({}, ...former.toReversed().map((one) => one.login), login) as Login;

export const SECRETS_NOTE = 'Secrets are stored enciphered. If you change the server, give them again.';

/** Where an IMAP or SMTP server is. */
export function ServerFields({ example }: { example: string }) {
  return (
    <>
      <Exact name="host" label="Host" required placeholder={example} />
      <div className="columns">
        <Whole name="port" label="Port" placeholder="Automatic" />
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

export function LoginFields({ optional }: { optional?: boolean }) {
  const way = useText('way');
  return (
    <>
      <Choice name="way" label="Sign in" of={optional ? { none: 'Not at all', ...WAYS } : WAYS} />
      {way !== 'none' && (
        <div className="columns">
          <Exact name="login.user" label="User" required />
          {way === 'password' && <SecretInput name="login.password" label="Password" required />}
        </div>
      )}
      {way === 'oauth' && (
        <>
          <Exact name="login.tokenUrl" label="Token address" required placeholder="https://" />
          <div className="columns">
            <Exact name="login.clientId" label="Client ID" required />
            <SecretInput name="login.clientSecret" label="Client secret" />
          </div>
          <Exact name="login.scope" label="Scope" />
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
