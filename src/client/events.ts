import type { EventFilter, ObservedEvent } from '../model/observer.ts';
import type { Problem } from '../model/problem.ts';
import { BuckslipError, searchOf, throwNoAnswer, type ClientOptions } from './connection.ts';

/** The wait before each attempt to reconnect. After the last, the client gives up. */
const RETRY_MS = [100, 500, 1000, 2000, 4000, 8000, 15_000];
/** A connection that is silent for this long has missed three of the server's heartbeats, and counts as dead. */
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
  const { status, body } = response;
  const type = response.headers.get('content-type') ?? '';
  if (body && type.startsWith('text/event-stream')) return body;
  if (type.startsWith('application/problem+json')) throw refusal({ ...((await response.json()) as Problem), status });
  throw new BuckslipError('bad_answer', `${url} answered with status ${status}, and not as Buckslip does.`, { status });
}

/**
 * Reads the frames of one connection. It parses server-sent events only as Buckslip writes them, with one line for each
 * field.
 */
async function* framesOf({ url, token, fetch: send = fetch }: ClientOptions, options: EventOptions) {
  const { events, folders, item, after, signal } = options;
  const search = searchOf({ events: events?.toString(), folders: folders?.toString(), item, after });
  const address = `${url.replace(/\/+$/, '')}/api/events${search}`;
  const controller = new AbortController();
  const disconnect = () => controller.abort();
  function unlessSilent<T>(waiting: Promise<T>): Promise<T> {
    const timer = setTimeout(disconnect, SILENCE_MS);
    return waiting.finally(() => clearTimeout(timer));
  }
  signal?.addEventListener('abort', disconnect);
  try {
    const headers = { authorization: `Bearer ${token}` };
    const response = await unlessSilent(send(address, { headers, redirect: 'manual', signal: controller.signal }));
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
    throwNoAnswer(url, error);
  } finally {
    signal?.removeEventListener('abort', disconnect);
    disconnect();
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

/**
 * Yields undefined once it is connected, and then each event. It reconnects where it left off, so that no event is
 * skipped or repeated.
 */
async function* follow(client: ClientOptions, options: EventOptions): AsyncGenerator<HeardEvent | undefined, void> {
  const { signal } = options;
  let { after } = options;
  let failures: number | undefined;
  while (!signal?.aborted) {
    try {
      for await (const { id, event, data } of framesOf(client, { ...options, after })) {
        if (signal?.aborted) return;
        after = id ?? after;
        if (failures === undefined) yield undefined;
        // The "ready" event alone does not show that the server has recovered, so it does not reset the count.
        failures = event ? (failures ?? 0) : 0;
        if (id && data && !event) yield { id, ...(JSON.parse(data) as ObservedEvent) };
      }
    } catch (error) {
      if (signal?.aborted) return;
      const { status = 503 } = error as BuckslipError;
      const wait = failures === undefined ? undefined : RETRY_MS[failures++];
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
