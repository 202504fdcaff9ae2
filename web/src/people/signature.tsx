import { call } from '../api/call.ts';
import { useRead } from '../api/hooks.ts';
import { PlainText } from '../items/plain-text.tsx';
import { ConfirmButton } from '../ui/confirm-button.tsx';
import { Card } from '../ui/page.tsx';

function Lines({ about, lines }: { about: string; lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <div className="stack tight">
      <p className="muted">{about}</p>
      <blockquote className="quote">
        <PlainText>{lines.join('\n')}</PlainText>
      </blockquote>
    </div>
  );
}

/** The lines that are remembered as someone's mail signature, if there are any. */
export function Signature({ email }: { email: string }) {
  const { signature = [], conditions = [] } = useRead('GET /users/:email/signature', { params: { email } }).data ?? {};
  if (signature.length + conditions.length === 0) return null;
  const forget = (
    <ConfirmButton
      action="Forget"
      title="Forget this signature?"
      onConfirm={() => call('DELETE /users/:email/signature', { params: { email } })}
    >
      The next reply that has these lines will need confirming.
    </ConfirmButton>
  );
  return (
    <Card title="Mail signature" actions={forget}>
      <div className="stack">
        <Lines about="Below the name in a reply, these lines need no confirmation:" lines={signature} />
        <Lines about="These were not confirmed, and are never taken for a signature:" lines={conditions} />
      </div>
    </Card>
  );
}
