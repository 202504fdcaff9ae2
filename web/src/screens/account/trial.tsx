import { Mailbox, MailOpen } from 'lucide-react';
import { Link } from 'wouter';
import { usePages } from '../../api/hooks.ts';
import { subjectOf } from '../../items/plain-text.tsx';
import { Badge, Empty, Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { ShowMore } from '../../ui/show-more.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { TrialMail } from './trial-mail.tsx';
import './trial.css';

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
