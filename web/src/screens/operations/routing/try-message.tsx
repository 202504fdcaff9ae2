import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call, type ResponseOf } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { withoutEmpty } from '../../../settings/changes.ts';
import { ExactInput, NameSelect, useText } from '../../../settings/fields.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Badge, Note } from '../../../ui/feedback.tsx';
import { Form, Input, TextArea } from '../../../ui/form.tsx';
import { Facts } from '../../../ui/page.tsx';
import { CONDITIONS, type Routing } from './values.ts';

type Explanation = ResponseOf<'POST /routing/test'>;

const BLANK = { source: '', envelopeTo: '', from: '', subject: '', raw: '' };

const REASONS: Record<Explanation['reason'], string> = {
  address: 'It is sent to the folder’s own address.',
  reply: 'It is a reply, and joins its item.',
  source: 'That mailbox puts all its mail there.',
  rule: 'A rule takes it.',
  catchAll: 'No rule matches, and that is the catch-all.',
  unmatched: 'No rule matches, and there is no catch-all.',
  refused: 'No folder has that address, and no rule names it.',
};

function Outcome({ of: { folders, reason, tried } }: { of: Explanation }) {
  const nowhere = reason === 'refused' ? 'It would be refused.' : 'It would stay in the mailbox.';
  const labels: Record<string, string> = CONDITIONS;
  return (
    <div className="stack">
      <Note tone={reason === 'refused' || reason === 'unmatched' ? 'warn' : 'good'}>
        <strong>{folders.length > 0 ? `It would go to ${folders.join(' and ')}.` : nowhere}</strong> {REASONS[reason]}
      </Note>
      {tried.length > 0 && (
        <Facts
          of={tried.map(({ rule, failed }) => [
            rule,
            failed ? (
              `“${labels[failed] ?? failed.replace('headers/', '')}” does not match`
            ) : (
              <Badge tone="good">Matches</Badge>
            ),
          ])}
        />
      )}
    </div>
  );
}

function Sample() {
  const sources = useRead('GET /sources').data?.sources.map(({ name }) => name) ?? [];
  const isFetched = Boolean(useText('source'));
  return (
    <>
      {sources.length > 0 && (
        <NameSelect name="source" label="It comes from the mailbox" names={sources} none="None: it is delivered here" />
      )}
      <div className="columns">
        <ExactInput name="envelopeTo" label="Sent to" inputMode="email" required={!isFetched} />
        <ExactInput name="from" label="From" inputMode="email" />
      </div>
      <Input name="subject" label="Subject" autoComplete="off" />
      <TextArea
        name="raw"
        label="Other headers, or a whole message"
        rows={2}
        spellCheck={false}
        placeholder="X-Priority: 1"
      />
    </>
  );
}

/** A dialog that is open while `routing` is set. It keeps the sample message, to try it again after a change. */
export function TryMessage({ routing, onClose }: { routing?: Routing; onClose(this: void): void }) {
  const form = useForm({ defaultValues: BLANK });
  const [last, setLast] = useState<{ routing?: Routing; outcome: Explanation }>();
  async function explain({ envelopeTo, ...sample }: typeof BLANK): Promise<void> {
    const recipient = sample.source ? { headers: { 'Delivered-To': envelopeTo } } : { envelopeTo };
    const body = { ...(withoutEmpty({ ...sample, ...recipient }) as object), routing };
    setLast({ routing, outcome: await call('POST /routing/test', { body }) });
  }
  if (!routing) return null;
  return (
    <Dialog title="Where would this message go?" onClose={onClose}>
      <Form form={form} submit="Try it" onSubmit={explain}>
        <Sample />
        <div className="verdict" aria-live="polite">
          {last?.routing === routing && <Outcome of={last.outcome} />}
        </div>
      </Form>
    </Dialog>
  );
}
