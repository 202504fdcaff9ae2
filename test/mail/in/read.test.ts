import * as fc from 'fast-check';
import { readChoice } from '../../../src/replies/choice.ts';
import { ownWords } from '../../../src/replies/own-words.ts';
import { readMail } from '../../../src/mail/in/read.ts';
import { ReplyTokens } from '../../../src/mail/tokens.ts';

const reader: any = { tokens: new ReplyTokens('secret'), policy: { mode: 'token' } };

const multipart = (type: string, parts: string[], boundary: string) =>
  `Content-Type: multipart/${type}; boundary=${boundary}\r\n\r\n${parts.map((part) => `--${boundary}\r\n${part}\r\n`).join('')}--${boundary}--`;

async function choiceOf(body: string) {
  const raw = Buffer.from(`From: ann@example.com\r\nSubject: Re: Hotel\r\nMIME-Version: 1.0\r\n${body}\r\n`);
  const { typed } = await readMail(raw, { via: 'api' }, reader);
  return readChoice(ownWords(typed, { name: null, address: null }), ['approve', 'reject']).choice;
}

const enclosure = fc
  .tuple(
    fc.constantFrom(
      'Content-Type: text/plain\r\nContent-Disposition: attachment',
      'Content-Type: text/html\r\nContent-Disposition: attachment; filename=a.html',
      'Content-Type: text/plain; name=a.txt',
      'Content-Type: text/plain\r\nContent-Disposition: inline; filename=a.txt',
      'Content-Type: application/octet-stream',
      'Content-Type: message/rfc822\r\n\r\nFrom: ann@example.com',
      'Content-Type: message/rfc822\r\nContent-Disposition: inline\r\n\r\nFrom: ann@example.com',
      'Content-Type: message/global\r\n\r\nFrom: ann@example.com',
    ),
    fc.constantFrom('approve', 'Approved, thanks', 'Yes', 'reject'),
  )
  .map(([head, words]) => `${head}\r\n\r\n${words}`);

test('the body of a message can decide', async () => {
  expect(await choiceOf(multipart('mixed', ['Content-Type: text/plain\r\n\r\napprove'], 'b'))).toBe('approve');
});

test('nothing in an attachment or an enclosed message can', async () => {
  const message = fc.record({
    own: fc.constantFrom([], ['Content-Type: text/plain\r\n\r\n'], ['Content-Type: text/html\r\n\r\n<p>See this</p>']),
    before: fc.array(enclosure, { maxLength: 2 }),
    after: fc.array(enclosure, { minLength: 1, maxLength: 2 }),
    nesting: fc.array(fc.constantFrom('mixed', 'related', 'alternative'), { minLength: 1, maxLength: 3 }),
  });
  const property = fc.asyncProperty(message, async ({ own, before, after, nesting }) => {
    const parts = [...before, ...own, ...after];
    const [body] = nesting.reduce((inner, type, depth) => [multipart(type, inner, `b${depth}`)], parts);
    expect(await choiceOf(body)).toBeNull();
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
}, 30_000);
