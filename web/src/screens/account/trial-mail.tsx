import { ChevronLeft } from 'lucide-react';
import { Link } from 'wouter';
import { urlOf, type ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { MailFrame } from '../../items/item-text.tsx';
import { PlainText, subjectOf } from '../../items/plain-text.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { TrialReply } from './trial-reply.tsx';

function MailBody({ mail: { itemId, outboxId, hasHtml, text } }: { mail: ResponseOf<'GET /trial/mail/:id'> }) {
  if (!hasHtml || !itemId) return <PlainText>{text.trimEnd()}</PlainText>;
  const src = urlOf('GET /items/:id/messages/:message/page', { params: { id: itemId, message: outboxId } });
  return <MailFrame src={src} title="The mail, as its recipient sees it" height={400} />;
}

export function TrialMail({ id }: { id: string }) {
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
