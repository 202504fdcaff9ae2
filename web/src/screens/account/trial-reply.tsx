import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { Link } from 'wouter';
import { capitalised } from '../../../../src/runtime/characters.ts';
import { call, type ResponseOf } from '../../api/call.ts';
import type { Entry } from '../../items/item.ts';
import { revealInvisible } from '../../items/plain-text.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNote, Note } from '../../ui/feedback.tsx';
import { Form, Select, TextArea } from '../../ui/form.tsx';

type Sent = ResponseOf<'POST /trial/mail/:id/replies'>;

const POLL_MS = 400;
const MAX_POLLS = 50;

function describeResult({ answer, reason, from, to }: Entry): string {
  const moved = to !== null && to !== from ? ` The item is now ${to}.` : '';
  if (answer) return `The reply counts as “${answer.choice}” from ${answer.from}.${moved}`;
  return `The reply counts as no answer. ${reason ? capitalised(reason) : 'It is kept with the item.'}${moved}`;
}

/** Mail is processed in the background, so this polls the audit trail for the result. */
function Outcome({ sent: { messageId, at } }: { sent: Sent }) {
  const { data: entry, error } = useQuery({
    queryKey: ['reply', messageId],
    async queryFn(): Promise<Entry> {
      const { entries } = await call('GET /audit', { query: { since: at, limit: '1000' } });
      const found = (entries as Entry[]).find(({ mail }) => mail?.messageId === messageId);
      if (!found) throw new Error('The reply was delivered, but the audit trail does not tell of it yet.');
      return found;
    },
    retry: MAX_POLLS,
    retryDelay: POLL_MS,
    staleTime: Infinity,
  });
  if (!entry) return error ? <ErrorNote error={error} /> : <Note>Delivered. Buckslip is reading the reply…</Note>;
  return (
    <Note tone={entry.answer ? 'good' : 'warn'}>
      <p>
        {revealInvisible(describeResult(entry))}{' '}
        {entry.itemId && <Link href={`/items/${entry.itemId}`}>See the item and its history</Link>}
      </p>
    </Note>
  );
}

export function TrialReply({ mail: { id, to, choices } }: { mail: ResponseOf<'GET /trial/mail/:id'> }) {
  const form = useForm({ defaultValues: { from: to[0] ?? '', text: '' } });
  const [sent, setSent] = useState<Sent>();
  const submit = (body: { from: string; text: string }) =>
    call('POST /trial/mail/:id/replies', { params: { id }, body }).then(setSent);

  function suggest(text: string): void {
    form.setValue('text', text, { shouldValidate: true });
    form.setFocus('text');
  }

  if (sent) {
    return (
      <>
        <div role="status">
          <Outcome sent={sent} />
        </div>
        <div className="row end">
          <Button autoFocus onClick={() => setSent(undefined)}>
            Write another reply
          </Button>
        </div>
      </>
    );
  }
  return (
    <Form form={form} onSubmit={submit} submit="Send reply">
      {to.length > 1 && (
        <Select name="from" label="Reply as">
          {to.map((address) => (
            <option key={address}>{address}</option>
          ))}
        </Select>
      )}
      <TextArea name="text" label={to.length > 1 ? 'Reply' : `Reply as ${to.join()}`} rows={2} required />
      {choices.length > 0 && (
        <div className="row trial-suggestions" role="group" aria-label="Words to try">
          <span className="muted small">Try</span>
          {[...choices, `${choices[0]} if it is in the budget`].map(capitalised).map((words) => (
            <Button key={words} onClick={() => suggest(words)}>
              {revealInvisible(words)}
            </Button>
          ))}
        </div>
      )}
    </Form>
  );
}
