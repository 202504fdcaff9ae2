import { Sessions } from './sessions.tsx';
import { Signature } from './signature.tsx';
import { Tokens } from './tokens.tsx';

/** Someone's sessions, tokens and remembered signature, for themselves or for an administrator. */
export function Credentials({ email }: { email: string }) {
  return (
    <>
      <Sessions email={email} />
      <Tokens email={email} />
      <Signature email={email} />
    </>
  );
}
