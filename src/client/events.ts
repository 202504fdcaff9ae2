import type { EventFilter, ObservedEvent } from '../model/observer.ts';
import { messageOf, type Problem } from '../model/problem.ts';
import { BuckslipError, type ClientOptions } from './connection.ts';

/** After a break, the wait before each try. Then it gives up. */
const RETRY_MS = [100, 500, 1000, 2000, 4000, 8000, 15_000];
/** Three heartbeats. A connection that is silent for so long is dead. */
const SILENCE_MS = 45_000;

export interface EventOptions extends EventFilter {
  /** The id of the last event that was dealt with. Default: start with the next that happens. */
  after?: string;
  /** Ends the loop, without an error. */
  signal?: AbortSignal;
}

export type HeardEvent = ObservedEvent & { id: string };

type Frame = Partial<Record<'id' | 'event' | 'data', string>>;

const refusal = (problem: Problem & { status: number }) =>
  new BuckslipError(problem.code, problem.detail, { status: problem.status, problem });

async function bodyOf(response: Response, url: string): Promise<ReadableStream<Uint8Array<ArrayBuffer>>> {
  const [{ status, body }, type] = [response, response.headers.get('content-type') ?? ''];
  if (body && type.startsWith('text/event-stream')) return body;
  if (type.startsWith('application/problem+json')) throw refusal({ ...((await response.json()) as Problem), status });
  throw new BuckslipError('bad_answer', `${url} answered with status ${status}, and not as Buckslip does.`, { status });
}

/** One connection. It reads server-sent events as Buckslip writes them: a line for each field. */
async function* framesOf({ url, token, fetch: send = fetch }: ClientOptions, options: EventOptions) {
  const { events, folders, item, after, signal } = options;
  const given = Object.entries({ events, folders, item, after }).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(Object.fromEntries(given.map(([name, value]) => [name, String(value)])));
  const address = `${url.replace(/\/+$/, '')}/api/events?${search.toString()}`;
  const line = new AbortController();
  const hangUp = () => line.abort();
  function unlessSilent<T>(waiting: Promise<T>): Promise<T> {
    const timer = setTimeout(hangUp, SILENCE_MS);
    return waiting.finally(() => clearTimeout(timer));
  }
  signal?.addEventListener('abort', hangUp);
  try {
    const headers = { authorization: `Bearer ${token}` };
    const response = await unlessSilent(send(address, { headers, redirect: 'manual', signal: line.signal }));
    const reader = (await bodyOf(response, url)).pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ''; ;) {
      const { done, value } = await unlessSilent(reader.read());
      if (done) throw new Error('the stream ended');
      const blocks = (rest + value).split('\n\n');
      rest = blocks.pop() ?? '';
      for (const block of blocks) {
        const frame: Frame = Object.fromEntries(block.split('\n').map((field) => field.split(/: (.*)/s)));
        if (frame.event === 'problem') throw refusal(JSON.parse(frame.data ?? ''));
        yield frame;
      }
    }
  } catch (error) {
    if (error instanceof BuckslipError) throw error;
    const cause = (error as Error).cause ?? error;
    throw new BuckslipError('no_answer', `No answer from ${url}: ${messageOf(cause).trim()}.`, { cause });
  } finally {
    signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
}

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(done, ms);
    function done() {
      clearTimeout(timer);
      signal?.removeEventListener('abort', done);
      resolve();
    }
    signal?.addEventListener('abort', done);
  });
}

/** It first yields nothing, once it is connected. After a break it resumes, so that no event is skipped or repeated. */
async function* follow(client: ClientOptions, options: EventOptions): AsyncGenerator<HeardEvent | undefined, void> {
  const { signal } = options;
  let { after } = options;
  let breaks: number | undefined;
  while (!signal?.aborted) {
    try {
      for await (const { id, event, data } of framesOf(client, { ...options, after })) {
        if (signal?.aborted) return;
        after = id ?? after;
        if (breaks === undefined) yield undefined;
        // A greeting alone does not show that the server is well again.
        breaks = event ? (breaks ?? 0) : 0;
        if (id && data && !event) yield { id, ...(JSON.parse(data) as ObservedEvent) };
      }
    } catch (error) {
      if (signal?.aborted) return;
      const { status = 503 } = error as BuckslipError;
      const wait = breaks === undefined ? undefined : RETRY_MS[breaks++];
      if (wait === undefined || (status < 500 && status !== 429)) throw error;
      await pause(wait, signal);
    }
  }
}

export const eventCalls = (client: ClientOptions) => ({
  /** Resolves once it listens: all that happens from then on comes out of the iterator. Leaving the loop hangs up. */
  async listen(options: EventOptions = {}): Promise<AsyncGenerator<HeardEvent, void>> {
    const events = follow(client, options);
    await events.next();
    return events as AsyncGenerator<HeardEvent, void>;
  },
});
