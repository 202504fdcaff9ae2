import { Type } from 'typebox';
import { SESSION_METHODS } from '../../model/user.ts';
import { openSession, type Proof } from '../../people/sessions.ts';
import type { Session } from '../../store/credentials.ts';
import type { PublicCall } from '../route.ts';
import { CSRF_HEADER, csrfTokenOf, setCookie } from './browser.ts';
import { networkOf } from '../../people/throttle.ts';

const Text = Type.String();

export const SessionView = Type.Object({
  id: Text,
  email: Text,
  method: Type.Enum(SESSION_METHODS),
  issuedBy: Type.String({ description: 'Who made the credential that it came from.' }),
  network: Text,
  createdAt: Text,
  expiresAt: Text,
});

export const OwnSessionView = Type.Object({
  ...SessionView.properties,
  csrfToken: Type.String({ description: `Send it as ${CSRF_HEADER} with every request but a GET.` }),
});

export const ownSessionView = ({ session, secret }: { session: Session; secret: string }) => ({
  ...session,
  csrfToken: csrfTokenOf(secret),
});

export async function startSession({ parts, ip }: PublicCall, proof: Proof) {
  const lifeMs = parts.signIn.sessionMs;
  const opened = await openSession(parts, proof, { network: networkOf(ip()), lifeMs });
  return { cookie: setCookie(parts.url, 'session', opened.secret, lifeMs), view: ownSessionView(opened) };
}
