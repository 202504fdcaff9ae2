import { Mail } from 'lucide-react';
import { useState } from 'react';
import { urlOf, type ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { MailFrame, NoRemotePictures } from '../../items/item-text.tsx';
import { revealInvisible } from '../../items/plain-text.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { formatBytes, Time } from '../../ui/format.tsx';
import { Facts } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { download, DownloadButton } from './download.tsx';

type FullMessage = ResponseOf<'GET /items/:id/messages/:message'>;

const TABS = { body: 'Message', headers: 'Headers', parts: 'Parts' };
const ARRIVALS = { smtp: 'By SMTP', api: 'Through the API', imap: 'From a mailbox', import: 'By an import' };

const people = (list: FullMessage['from']) =>
  revealInvisible(list.map(({ name, address }) => (name ? `${name} <${address}>` : address)).join(', '));

function Headers({ message: { headers, envelope } }: { message: FullMessage }) {
  const source = envelope && [ARRIVALS[envelope.via], envelope.ip, envelope.helo, envelope.source, envelope.importedBy];
  return (
    <>
      {envelope && (
        <Facts
          of={[
            ['Arrived', revealInvisible(source?.filter(Boolean).join(', ') ?? '')],
            ['Envelope from', revealInvisible(envelope.from ?? '')],
            ['Envelope to', revealInvisible(envelope.recipients.join(', '))],
          ]}
        />
      )}
      <pre className="prose">{revealInvisible(headers.map(({ name, value }) => `${name}: ${value}`).join('\n'))}</pre>
    </>
  );
}

function Parts({ message: { parts } }: { message: FullMessage }) {
  return (
    <ul className="files" aria-label="Parts">
      {parts.map(({ number, filename, contentType, size, url }) => (
        <li key={number}>
          <span className="muted number">{number}</span>
          <a className="grow prose" href={url} download>
            {revealInvisible(filename ? `${filename} (${contentType})` : contentType)}
          </a>
          <span className="muted small file-size">{formatBytes(size)}</span>
        </li>
      ))}
    </ul>
  );
}

interface Props {
  title: string;
  params: { id: string; message: string };
  onClose(this: void): void;
}

export function MessageDialog({ title, params, onClose }: Props) {
  const whole = useRead('GET /items/:id/messages/:message', { params });
  const [tab, setTab] = useState<keyof typeof TABS>('body');
  return (
    <Dialog wide title={title} onClose={onClose}>
      <Loaded query={whole}>
        {(message) => (
          <>
            <Facts
              of={[
                ['From', people(message.from)],
                ['To', people(message.to)],
                ['Cc', people(message.cc)],
                ['Date', message.date && <Time at={message.date} exact />],
              ]}
            />
            <Tabs<typeof tab> label="Views of the message" tabs={TABS} value={tab} onChange={setTab}>
              {tab === 'body' && (
                <MailFrame
                  src={urlOf('GET /items/:id/messages/:message/page', { params })}
                  title="The message"
                  height={400}
                />
              )}
              {tab === 'body' && <NoRemotePictures />}
              {tab === 'headers' && <Headers message={message} />}
              {tab === 'parts' && <Parts message={message} />}
            </Tabs>
            <div className="row end">
              <a className="button" href={message.rawUrl} download>
                <Mail size={16} aria-hidden />
                Download
              </a>
              <DownloadButton
                get={() => download('GET /items/:id/messages/:message/pdf', { params }, `${title.slice(0, 80)}.pdf`)}
              >
                As PDF
              </DownloadButton>
            </div>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
