import { asBuffer, release, transferablesOf } from '../../runtime/bytes.ts';
import { serveCalls, type SetDeadline } from '../../runtime/killable-worker.ts';
import { mainHeadersOf } from '../mime/head.ts';
import { outlineOf } from '../mime/outline.ts';
import { parseMessage } from '../mime/parse.ts';
import { ReplyTokens } from '../tokens.ts';
import type { ParserJob, ParserResult, ParserSettings, TimeLimit } from './parser.ts';
import { beginReading, masked, readMainHeaders, type Reader } from './read.ts';
import { DNS_BUDGET_MS } from './senders/policy.ts';

const timeFor = (raws: Buffer[], { baseMs, msPerMb }: TimeLimit) =>
  raws.reduce((ms, { length }) => ms + (length / 2 ** 20) * msPerMb, baseMs);

/** The watchdog's step is the index of the message, so that one which overruns is known. */
async function read(
  job: ParserJob & { kind: 'read' },
  raws: Buffer[],
  reader: Reader,
  setDeadline: SetDeadline,
): Promise<ParserResult> {
  const begun = [];
  for (const [index, context] of job.contexts.entries()) {
    const raw = raws[index] as Buffer;
    setDeadline(index, timeFor([raw], job.timeLimit));
    begun.push(await beginReading(raw, context, reader));
  }
  setDeadline(raws.length, DNS_BUDGET_MS + timeFor(raws, job.timeLimit));
  // The senders are checked in parallel, so that their waits for DNS overlap.
  return { mails: await Promise.all(begun.map((finish) => finish())) };
}

async function run(job: ParserJob, raws: Buffer[], reader: Reader, setDeadline: SetDeadline): Promise<ParserResult> {
  const [{ tokens }, raw] = [reader, raws[0] as Buffer];
  if (job.kind === 'read') return read(job, raws, reader, setDeadline);
  const readsAll = job.kind === 'outline' || job.kind === 'ids';
  setDeadline(0, timeFor(readsAll ? raws : [], job.timeLimit));
  if (job.kind === 'mainHeaders') return { mails: [await readMainHeaders(raw, job.arrival, reader)] };
  if (job.kind === 'outline') return { outline: masked(await outlineOf(raw), tokens) };
  if (job.kind === 'bareOutline') {
    return { outline: masked({ ...(await outlineOf(mainHeadersOf(raw))), parts: [] }, tokens) };
  }
  const { subject, text, html, attachments } = await parseMessage(raw, null);
  const files = [raw, ...attachments.map(({ content }) => content)];
  return { ids: [...tokens.idsIn([subject, text, html].join(' ')), ...files.flatMap((one) => tokens.idsInBytes(one))] };
}

await serveCalls<ParserSettings, ParserJob, ParserResult>(
  async ({ secret, policy }, setDeadline) => {
    const reader = { tokens: new ReplyTokens(secret), policy };
    return (job) => run(job, job.raws.map(asBuffer), reader, setDeadline).finally(() => release(job.raws));
  },
  ({ mails = [] }) => transferablesOf(mails.flatMap(({ attachments }) => attachments.map(({ content }) => content))),
);
