import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { simpleParser, type ParsedMail } from 'mailparser';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';

export interface SunkMail {
  /** The envelope. Recipients are in lower case. */
  from: string;
  to: string[];
  raw: Buffer;
  parsed: ParsedMail;
}

export type Sink = Awaited<ReturnType<typeof startSink>>;

export const smtpError = (responseCode: number, text: string) => Object.assign(new Error(text), { responseCode });

/** A real SMTP server on loopback that keeps what it is sent. `options` go to smtp-server, over the sink's own. */
export async function startSink(options: SMTPServerOptions = {}) {
  const messages: SunkMail[] = [];
  const refusals = new Map<string, Error>();
  const mailboxes = new Map<string, { unseen: ParsedMail[]; waiting: ((mail: ParsedMail) => void)[] }>();
  const endings = new Map<string, Promise<'accept' | 'cut'>>();
  let server: SMTPServer | undefined;
  let port = 0;

  function mailbox(address: string) {
    const key = address.toLowerCase();
    if (!mailboxes.has(key)) mailboxes.set(key, { unseen: [], waiting: [] });
    return mailboxes.get(key)!;
  }

  function keep(mail: SunkMail) {
    messages.push(mail);
    for (const { unseen, waiting } of mail.to.map(mailbox)) {
      if (waiting.length) waiting.shift()!(mail.parsed);
      else unseen.push(mail.parsed);
    }
  }

  function cut(sessionId: string) {
    for (const connection of server?.connections ?? []) if (connection.id === sessionId) connection._socket.destroy();
  }

  /** Listens again after `stop`, on the same port and with the same messages. */
  async function start() {
    if (server) return;
    const starting = (server = new SMTPServer({
      lenientAddressParsing: true,
      authOptional: true,
      disabledCommands: ['STARTTLS'],
      disableReverseLookup: true,
      closeTimeout: 1,
      onRcptTo: ({ address }, _session, done) => done(refusals.get(address.toLowerCase())),
      onData(stream, { envelope, id }, done) {
        const from = envelope.mailFrom ? envelope.mailFrom.address : '';
        const to = envelope.rcptTo.map(({ address }) => address.toLowerCase());
        buffer(stream)
          .then(async (raw) => keep({ from, to, raw, parsed: await simpleParser(raw, { skipTextToHtml: true }) }))
          .then(() => endings.get(to[0]) ?? endings.get('*'))
          .then((ending) => (ending === 'cut' ? cut(id) : done()), done);
      },
      ...options,
    }));
    await new Promise<void>((resolve, reject) => {
      // The listener stays on, since a client that drops its connection is an error too.
      starting.on('error', reject).listen(port, '127.0.0.1', resolve);
    });
    port = (starting.server.address() as AddressInfo).port;
  }

  await start();
  return {
    port,
    url: `smtp://127.0.0.1:${port}`,
    messages,
    start,
    /** Stops listening and drops every connection. */
    async stop() {
      const stopping = server;
      server = undefined;
      if (stopping) await new Promise<void>((resolve) => stopping.close(resolve));
    },
    /** The oldest mail to this address that `next` has not given yet, as soon as there is one. */
    next(address: string): Promise<ParsedMail> {
      const { unseen, waiting } = mailbox(address);
      return new Promise((resolve) => (unseen.length ? resolve(unseen.shift()!) : waiting.push(resolve)));
    },
    /** Answers RCPT for this address with the code, until `accept`. */
    refuse(address: string, code = 550, text = code < 500 ? 'Try again later' : 'No such user') {
      refusals.set(address.toLowerCase(), smtpError(code, text));
    },
    accept(address: string) {
      refusals.delete(address.toLowerCase());
      endings.delete(address.toLowerCase());
    },
    /** Keeps mail to this address, but drops the connection in place of saying so, until `accept`. */
    cutAfterData(address: string) {
      endings.set(address, Promise.resolve('cut'));
    },
    /** Keeps mail to this address ("*": to any), but does not answer until the function that this gives is called. */
    stall(address: string): (ending?: 'accept' | 'cut') => void {
      let end: (ending: 'accept' | 'cut') => void;
      endings.set(address, new Promise((resolve) => (end = resolve)));
      return (ending = 'accept') => (endings.delete(address), end(ending));
    },
  };
}
