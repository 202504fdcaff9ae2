// Scores the reply reader on a labelled set. Run: node bench/replies.js [SET.json] [--list]
// A set is a list of { label, text, name, address, subject }, of which the last three may be left out.
// The labels are "yes", "yes-comment", "hedge", "no" and "other". --list prints every reply that was not read as labelled.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { REPLY_MARKER, REQUEST_END } from '../src/model/letter.ts';
import { earlierReply, readReply } from '../src/replies/confirmation.ts';
import { ownWords } from '../src/replies/own-words.ts';
import { readSubject } from '../src/replies/subject.ts';
import { typedIn } from '../src/replies/typed.ts';

const LABELS = ['yes', 'yes-comment', 'hedge', 'no', 'other'];
const CHOICES = ['approve', 'reject'];
const SUBJECT = 'Approval needed: Invoice 77';
const QUOTE = `On Tue, 2 Mar 2027 at 14:05, Invoices <invoices@flow.test> wrote:
> ${REPLY_MARKER}\n>\n> Invoice 77\n>\n> ${REQUEST_END}`;

/** Reads a reply that is typed above the quoted request, and then a "Yes" to the mail that asks to confirm it. */
function read({ text, name = 'Dana Lee', address = 'boss@example.test', subject = `Re: ${SUBJECT}` }) {
  const wordsOf = (typed) => ownWords(typedIn({ text: `${typed}\n\n${QUOTE}`, html: null }), { name, address });
  const { words } = readSubject(wordsOf(text), subject, { subject: SUBJECT });
  const { reading } = readReply(words, CHOICES);
  const earlier = earlierReply(words, reading, CHOICES, { senderVerified: true, doubted: false });
  const confirmed = reading.choice === null && readReply(wordsOf('Yes'), CHOICES, earlier).reading;
  return { ...reading, isConfirmed: confirmed?.choice === 'approve' && confirmed.comment.includes(words.text) };
}

const { values, positionals } = parseArgs({ options: { list: { type: 'boolean' } }, allowPositionals: true });
const set = JSON.parse(
  readFileSync(positionals[0] ?? new URL('../test/replies/labelled.json', import.meta.url), 'utf8'),
);
const invalid = set.find(({ label, text }) => !LABELS.includes(label) || typeof text !== 'string');
if (invalid)
  throw new Error(`This needs a text, and one of the labels ${LABELS.join(', ')}: ${JSON.stringify(invalid)}`);
const results = set.map((reply) => ({ ...reply, ...read(reply) }));

function report(title, labels, counts, isListed) {
  const all = results.filter(({ label }) => labels.includes(label));
  const count = all.filter(counts).length;
  console.log(`${title}: ${count} of ${all.length} (${((100 * count) / (all.length || 1)).toFixed(1)}%)`);
  if (!values.list || !isListed) return;
  for (const { text, why = '' } of all.filter(isListed)) console.log(`    ${JSON.stringify(text)} ${why}`);
}

const approves = ({ choice }) => choice === 'approve';
const rejects = ({ choice }) => choice === 'reject';
const needsConfirming = ({ isConfirmed }) => isConfirmed;
const isUnsettled = (result) => !approves(result) && !needsConfirming(result);
report('False approvals', ['hedge', 'no', 'other'], approves, approves);
report('False rejections', ['yes', 'yes-comment', 'hedge', 'other'], rejects, rejects);
report('Plain yeses approved at once', ['yes'], approves);
report('Plain yeses that needed a confirmation', ['yes'], needsConfirming, needsConfirming);
report('Yeses with a comment approved at once', ['yes-comment'], approves);
report('Yeses with a comment that needed a confirmation', ['yes-comment'], needsConfirming);
report(
  'Yeses that one more "Yes" did not settle with their words kept',
  ['yes', 'yes-comment'],
  isUnsettled,
  isUnsettled,
);
report('Rejections that counted at once', ['no'], rejects);
