import { Sessions } from './sessions.tsx';
import { Tokens } from './tokens.tsx';

/** Someone's sessions and tokens, for themselves or for an administrator. */
export function Credentials({ email }: { email: string }) {
  return (
    <>
      <Sessions email={email} />
      <Tokens email={email} />
    </>
  );
}
