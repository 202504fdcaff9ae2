import { SMTPServer, type SMTPServerDataStream, type SMTPServerOptions, type SMTPServerSession } from 'smtp-server';
import { storableText } from '../../model/json.ts';
import { BufferBuilder } from '../../runtime/bytes.ts';
import type { Log } from '../../runtime/log.ts';
import { acceptMail, type AcceptDeps } from './accept.ts';
import { takesMailFor } from './routing.ts';

const MAX_CONNECTIONS = 500;
/** RFC 5321 §4.5.3.1.8. */
const MAX_RECIPIENTS = 100;
/** How many messages of the largest size may be in memory at once. */
const MAX_MESSAGES_HELD = 5;
const MIN_BYTES_HELD = 250 * 2 ** 20;

export interface ListenerDeps extends AcceptDeps {
  log: Log;
}

class SmtpRefusal extends Error {
  readonly responseCode: number;

  constructor(responseCode: number, text: string) {
    super(text);
    this.responseCode = responseCode;
  }
}

/** The SMTP server. It takes mail only for folders, and says 250 only once the message is durable. */
export function createListener(deps: ListenerDeps, messageBytes: number, more: SMTPServerOptions = {}): SMTPServer {
  const { domain, log } = deps;
  const budget = Math.max(MIN_BYTES_HELD, messageBytes * MAX_MESSAGES_HELD);
  const receiving = new Map<string, SMTPServerDataStream>();
  let held = 0;

  /** Any unexpected error is answered as temporary, so that the sender keeps the message. */
  function answer(work: Promise<void>, done: (error?: Error) => void): void {
    work.then(
      () => done(),
      (error: unknown) => {
        if (error instanceof SmtpRefusal) return done(error);
        log.warn({ err: error }, 'mail was deferred');
        done(new SmtpRefusal(451, 'The message cannot be stored now; try again later'));
      },
    );
  }

  async function checkRecipient(address: string, { envelope }: SMTPServerSession): Promise<void> {
    if (envelope.rcptTo.length >= MAX_RECIPIENTS) throw new SmtpRefusal(452, 'Too many recipients');
    if (await takesMailFor(deps, address)) return;
    throw new SmtpRefusal(550, 'No such folder here, and mail is never relayed');
  }

  async function receive(stream: SMTPServerDataStream, session: SMTPServerSession): Promise<void> {
    const { envelope, remoteAddress: ip, hostNameAppearsAs } = session;
    const recipients = envelope.rcptTo.map(({ address }) => address);
    const envelopeFrom = storableText(envelope.mailFrom ? envelope.mailFrom.address : '');
    const helo = storableText(hostNameAppearsAs || '');
    const message = new BufferBuilder(messageBytes);
    let [isOverBudget, isTooLarge] = [false, false];
    receiving.set(session.id, stream);
    try {
      // What cannot be kept is still read to its end, since SMTP has no way to refuse in the middle.
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        isOverBudget ||= held + chunk.length > budget;
        isTooLarge ||= message.length + chunk.length > messageBytes;
        if (isOverBudget || isTooLarge) continue;
        message.add(chunk);
        held += chunk.length;
      }
      if (isTooLarge) throw new SmtpRefusal(552, `The message is larger than ${messageBytes} bytes`);
      if (isOverBudget) throw new SmtpRefusal(452, 'Too much mail is arriving at once; try again later');
      await acceptMail(deps, message.bytes(), recipients, { via: 'smtp', ip, helo, envelopeFrom });
    } finally {
      held -= message.length;
      message.release();
      receiving.delete(session.id);
    }
  }

  const server = new SMTPServer({
    name: domain,
    banner: 'Buckslip',
    size: messageBytes,
    maxClients: MAX_CONNECTIONS,
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    // Some carriers issue addresses such as jo..doe@, and refusing those would lose their mail.
    ...{ lenientAddressParsing: true },
    closeTimeout: 2000,
    onRcptTo: ({ address }, session, done) => answer(checkRecipient(address, session), done),
    onData: (stream, session, done) => answer(receive(stream, session), done),
    // smtp-server leaves the stream open when a client goes away in mid-message.
    onClose: ({ id }) => receiving.get(id)?.destroy(),
    ...more,
  });
  server.server.on('connection', (socket) => socket.setNoDelay(true));
  return server.on('error', (error) => log.debug({ err: error }, 'an SMTP connection failed'));
}
