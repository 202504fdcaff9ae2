import { Mail } from 'lucide-react';
import { PlainText } from '../../../items/plain-text.tsx';
import { Badge, Note } from '../../../ui/feedback.tsx';
import { counted } from '../../../ui/format.tsx';
import { useDesigner } from '../context.ts';
import { labelOfRow } from '../diagram/layout.ts';
import { shortName, type Step } from './defaults.ts';
import { clockTime } from './clock.tsx';
import type { SimulationResult } from './use-simulation.ts';

type StepResult = SimulationResult['steps'][number];
type EventResult = StepResult['events'][number];

function describeStep(step: Step): string {
  const { by, create, mail, answer, reply, followUp, transition, edit, wait, child, parent, result } = step;
  const relative = child ?? parent;
  if (relative) {
    return `${child ? `Child ${child.number}` : 'The parent'} ${relative.state === null ? 'is deleted' : `goes to ${relative.state}`}`;
  }
  if (result) return result.status === null ? 'A call gets no answer' : `A call is answered with ${result.status}`;
  if (wait !== undefined) return /^\d{4}-/.test(wait) ? 'Time passes' : `${wait} passes`;
  const actions = {
    submits: create,
    'mails in': mail,
    answers: answer,
    replies: reply,
    writes: followUp,
    presses: transition,
  };
  const [verb, words] = Object.entries(actions).find(([, given]) => given !== undefined) ?? [];
  if (verb) return `${by} ${verb} “${words}”`;
  return edit ? `${by} edits ${Object.keys(edit).join(', ') || 'it'}` : `${by} deletes it`;
}

function RowResults({ rows }: { rows: EventResult['rows'] }) {
  const { select, outline } = useDesigner();
  const nameOf = (number: number) => outline.rows.slice(number - 1, number).map(labelOfRow)[0]?.name;
  return rows.map(({ number, row, verdict, reason }) => (
    <button key={number} type="button" className="line-button" onClick={() => select({ row: number - 1 })}>
      <b>{nameOf(number) ?? row}</b>{' '}
      {verdict === 'fired' ? (
        <Badge tone="good">fired</Badge>
      ) : (
        <span className="muted">
          {verdict === 'ran' ? 'ran, as' : 'did not fire:'} {reason}
        </span>
      )}
    </button>
  ));
}

function EventDetails({ event: { at, event, from, to, result, remarks, rows } }: { event: EventResult }) {
  const others = rows.filter(({ verdict }) => verdict === 'other');
  return (
    <div className="story-event small">
      {event === 'onTimer' && <p className="muted">Timer, {clockTime(at)}</p>}
      <RowResults rows={rows.filter(({ verdict }) => verdict !== 'other')} />
      {result === 'applied' && to !== from && (
        <p>
          {to === null ? (
            'The item is gone.'
          ) : (
            <>
              It is now in <b>{to}</b>.
            </>
          )}
        </p>
      )}
      {result === 'recorded' && <p>It is recorded, and no row fires.</p>}
      {result === 'ignored' && <p>It does not count.</p>}
      {remarks.map((remark, number) => (
        <p key={number} className="muted">
          {remark}
        </p>
      ))}
      {others.length > 0 && (
        <details>
          <summary className="muted">Why not the {counted(others.length, 'other row')}</summary>
          <RowResults rows={others} />
        </details>
      )}
    </div>
  );
}

function MailDetails({
  mail: { to, subject, text, attachments },
  open,
}: {
  mail: StepResult['mail'][number];
  open: boolean;
}) {
  return (
    <details className="letter small" open={open}>
      <summary>
        <Mail size={14} className="problem-mark" aria-hidden />
        <b>To {to.map(shortName).join(', ')}:</b> <PlainText>{subject}</PlainText>
      </summary>
      <p>
        <PlainText>{text.trim()}</PlainText>
      </p>
      {attachments.length > 0 && <p className="muted">Attached: {attachments.join(', ')}</p>}
    </details>
  );
}

/** What each step did, newest first. */
export function StepList({ steps, result }: { steps: Step[]; result: StepResult[] }) {
  const entries = result.map(({ now, refusal, events, eventCount, mail, mailCount }, number) => (
    <li key={number} className="stack tight">
      <div>
        <h3>
          {number + 1}. {describeStep(steps[number]!)}
        </h3>
        <time className="muted small" dateTime={now}>
          {clockTime(now)}
        </time>
      </div>
      {refusal && <Note tone="warn">Refused. {refusal}</Note>}
      {eventCount === 0 && !refusal && <p className="muted small">No timer was due.</p>}
      {eventCount > events.length && (
        <p className="muted small">
          The last {events.length} of {counted(eventCount, 'event')}:
        </p>
      )}
      {events.map((event, index) => (
        <EventDetails key={index} event={event} />
      ))}
      {mailCount > mail.length && (
        <p className="muted small">
          The last {mail.length} of {counted(mailCount, 'mail')}:
        </p>
      )}
      {mail.map((one, index) => (
        <MailDetails key={index} mail={one} open={number === result.length - 1 && mail.length === 1} />
      ))}
    </li>
  ));
  return (
    <ol className="story" reversed>
      {entries.toReversed()}
    </ol>
  );
}
