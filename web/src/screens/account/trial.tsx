import { useQuery } from '@tanstack/react-query';
import { ChevronLeft, Mailbox, MailOpen } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { Link } from 'wouter';
import { capitalised } from '../../../../src/runtime/characters.ts';
import { call, urlOf, type ResponseOf } from '../../api/call.ts';
import { usePages, useRead } from '../../api/hooks.ts';
import { MailFrame } from '../../items/item-text.tsx';
import type { Entry } from '../../items/item.ts';
import { PlainText, revealInvisible, subjectOf } from '../../items/plain-text.tsx';
import { Button } from '../../ui/button.tsx';
import { Badge, Empty, ErrorNote, Loaded, Note } from '../../ui/feedback.tsx';
import { Form, Select, TextArea } from '../../ui/form.tsx';
import { Time } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { ShowMore } from '../../ui/show-more.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import './trial.css';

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

function TrialReply({ mail: { id, to, choices } }: { mail: ResponseOf<'GET /trial/mail/:id'> }) {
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

function MailBody({ mail: { itemId, outboxId, hasHtml, text } }: { mail: ResponseOf<'GET /trial/mail/:id'> }) {
  if (!hasHtml || !itemId) return <PlainText>{text.trimEnd()}</PlainText>;
  const src = urlOf('GET /items/:id/messages/:message/page', { params: { id: itemId, message: outboxId } });
  return <MailFrame src={src} title="The mail, as its recipient sees it" height={400} />;
}

function TrialMail({ id }: { id: string }) {
  return (
    <div className="card-body stack">
      <Link className="page-back" href="/trial">
        <ChevronLeft size={15} aria-hidden />
        All mail
      </Link>
      <Loaded query={useRead('GET /trial/mail/:id', { params: { id } })}>
        {(mail) => (
          <>
            <div>
              <h2>
                <bdi>{subjectOf(mail)}</bdi>
              </h2>
              <p className="muted small">
                From {mail.from} to {mail.to.join(', ')} · <Time at={mail.at} exact />
              </p>
            </div>
            <MailBody mail={mail} />
            {mail.filenames.length > 0 && (
              <p className="muted small">
                Attached: <PlainText>{mail.filenames.join(', ')}</PlainText>
              </p>
            )}
            <TrialReply mail={mail} />
          </>
        )}
      </Loaded>
    </div>
  );
}

export default function Trial() {
  const pages = usePages('GET /trial/mail', 'mails');
  const [chosen] = useUrlState('mail', '');
  return (
    <Page
      title="Trial mailbox"
      subtitle="This site sends no real mail. Read here what it would send, and reply as the recipient."
    >
      <Loaded query={pages}>
        {(mails) =>
          mails.length === 0 && !pages.hasNextPage ? (
            <Card flush>
              <Empty icon={Mailbox} title="No mail yet">
                <Link href="/new">Submit an item</Link>, and the mail that asks for its approval lands here.
              </Empty>
            </Card>
          ) : (
            <div className="trial" data-reading={Boolean(chosen)}>
              <nav className="card trial-list" aria-label="Mail">
                {mails.map((mail) => (
                  <Link key={mail.id} href={`/trial?mail=${mail.id}`} aria-current={mail.id === chosen || undefined}>
                    <span className="trial-line muted small">
                      <span className="truncate">To {mail.to.join(', ')}</span>
                      <Time at={mail.at} />
                    </span>
                    <bdi className="trial-subject">{subjectOf(mail)}</bdi>
                    {mail.choices.length > 0 && <Badge tone="info">Waits for a reply</Badge>}
                  </Link>
                ))}
                <ShowMore pages={pages} />
              </nav>
              <div className="card trial-mail">
                {chosen ? (
                  <TrialMail key={chosen} id={chosen} />
                ) : (
                  <Empty icon={MailOpen} title="Choose a mail">
                    Open one that waits for a reply, and answer it as you would in any mail program.
                  </Empty>
                )}
              </div>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
