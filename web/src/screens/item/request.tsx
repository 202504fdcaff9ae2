import { UserRoundPen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useForm } from 'react-hook-form';
import { capitalised } from '../../../../src/runtime/characters.ts';
import { call } from '../../api/call.ts';
import type { Item } from '../../items/item.ts';
import { PlainText } from '../../items/plain-text.tsx';
import { toneOf } from '../../items/state-badge.tsx';
import { Avatar } from '../../ui/avatar.tsx';
import { IconButton } from '../../ui/button.tsx';
import { Badge } from '../../ui/feedback.tsx';
import { Checkbox, Input } from '../../ui/form.tsx';
import { Time } from '../../ui/format.tsx';
import { Card } from '../../ui/page.tsx';
import { WriteDialog, type ItemDialogProps } from './write-dialog.tsx';

function ReassignDialog({ from, ...props }: ItemDialogProps & { from: string }) {
  return (
    <WriteDialog
      {...props}
      form={useForm({ defaultValues: { to: '', external: false } })}
      title="Ask someone else"
      submit="Reassign"
      done="It was reassigned."
      write={({ to, external }, seen) =>
        call('POST /items/:id/reassign', { ...seen, body: { from, to: to.trim(), external } })
      }
    >
      <Input
        name="to"
        type="email"
        label="Who should answer"
        required
        hint={`${from} is told, and can no longer answer.`}
      />
      <Checkbox name="external" label="Ask an external address, which has no account here" />
    </WriteDialog>
  );
}

function Person({ email, action, children }: { email: string; action?: ReactNode; children: ReactNode }) {
  return (
    <li className="asked">
      <Avatar email={email} />
      <div className="grow">
        <PlainText>{email}</PlainText>
        <div className="muted small">{children}</div>
      </div>
      {action}
    </li>
  );
}

const Choice = ({ choice }: { choice: string }) => (
  <Badge tone={toneOf(choice)}>
    <bdi className="truncate">{capitalised(choice)}</bdi>
  </Badge>
);

/** Who has answered, and who has not. */
export function Answers({ item }: { item: Item }) {
  const [from, setFrom] = useState<string>();
  if (!item.request) return null;
  const { answers, pending, later, status, outcome } = item.request;
  const badge = outcome ? <Choice choice={outcome} /> : <Badge>{status === 'open' ? 'Open' : 'Closed'}</Badge>;
  const reassign = (email: string) =>
    item.may.manage && <IconButton icon={UserRoundPen} label={`Reassign ${email}`} onClick={() => setFrom(email)} />;
  return (
    <Card title="Answers" actions={badge}>
      {status !== 'open' && answers.length === 0 ? (
        <p className="muted">It was closed before anyone answered.</p>
      ) : (
        <ul className="stack plain-list">
          {answers.map((answer) => (
            <Person key={answer.for} email={answer.from}>
              <Choice choice={answer.choice} /> {answer.for !== answer.from && `for ${answer.for}, `}
              <Time at={answer.at} />
              {answer.via === 'mail' && ', by mail'}
              {answer.comment && (
                <blockquote className="quote">
                  <PlainText>{answer.comment}</PlainText>
                </blockquote>
              )}
            </Person>
          ))}
          {pending.map((email) => (
            <Person key={email} email={email} action={reassign(email)}>
              Has not answered yet
            </Person>
          ))}
          {later.map((email) => (
            <Person key={email} email={email} action={reassign(email)}>
              Not asked yet
            </Person>
          ))}
        </ul>
      )}
      {from && <ReassignDialog item={item} from={from} onClose={() => setFrom(undefined)} />}
    </Card>
  );
}
