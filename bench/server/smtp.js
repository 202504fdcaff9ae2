// The other ends of SMTP. They share the cores with the server, so they do as little as they can.
import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

/** It pipelines the envelope (RFC 2920). */
export async function smtpClient(port) {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
  let [heard, waiting] = [''];
  socket.on('data', (more) => {
    heard += more;
    if (/^[45]/m.test(heard)) waiting.reject(new Error(heard));
    else if (waiting.last.test(heard)) waiting.resolve((heard = ''));
  });
  function say(words, last) {
    socket.write(words, 'latin1');
    return new Promise((resolve, reject) => (waiting = { last, resolve, reject }));
  }
  await say('', /^220 .*\r\n/m);
  await say('EHLO bench.example.com\r\n', /^250 .*\r\n/m);
  return {
    async send(from, to, message) {
      await say(`MAIL FROM:<${from}>\r\nRCPT TO:<${to}>\r\nDATA\r\n`, /^354 .*\r\n/m);
      await say(`${message}\r\n.\r\n`, /^250 .*\r\n/m);
    },
    close: () => socket.destroy(),
  };
}

/** Calls `onMail` with the first recipient and the message, and gives its port. */
export async function smtpSink(onMail = () => {}) {
  const sink = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onData(stream, { envelope: { rcptTo } }, done) {
      void text(stream).then((raw) => (done(), onMail(rcptTo[0].address, raw)), done);
    },
  }).on('error', () => {});
  await once(sink.listen(0, '127.0.0.1'), 'listening');
  return { port: sink.server.address().port, close: () => sink.close() };
}
