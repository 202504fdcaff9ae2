import { isObject } from '../model/json.ts';
import { messageOf, type Problem, type ProblemCode } from '../model/problem.ts';

/** The server's codes, and two of the client's: `no_answer`, and `bad_answer` for one that is not from Buckslip. */
export type ErrorCode = ProblemCode | 'no_answer' | 'bad_answer';

/** Every error that the client throws is one of these. */
export class BuckslipError extends Error {
  override readonly name = 'BuckslipError';
  readonly code: ErrorCode;
  /** The HTTP status, if there was an answer. */
  readonly status: number | undefined;
  /** The server's problem details, if it refused. */
  readonly problem: Problem | undefined;

  constructor(code: ErrorCode, message: string, more: { status?: number; problem?: Problem; cause?: unknown } = {}) {
    super(message, 'cause' in more ? { cause: more.cause } : undefined);
    this.code = code;
    this.status = more.status;
    this.problem = more.problem;
  }
}

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface ClientOptions {
  /** The server's address, with its path if it is mounted under one, and without `/api`. */
  url: string;
  token: string;
  /** Replaces the global `fetch`, for example to add a time limit, a proxy or more headers. */
  fetch?: Fetch;
}

export interface WriteOptions {
  /** If-Match: the write is refused with `version_conflict` unless the item is at this version. */
  ifVersion?: number;
  /** For a day, the same request with this key gets the first answer again. */
  idempotencyKey?: string;
}

export type Once = Pick<WriteOptions, 'idempotencyKey'>;

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
export type Query = Record<string, string | number | boolean | undefined>;

export interface RequestOptions extends WriteOptions {
  query?: Query;
  body?: unknown;
}

/** A URL drops an empty segment, "." and "..", and would then name another route. */
function segment(text: string): string {
  if (/^\.{0,2}$/.test(text ?? '')) throw new BuckslipError('bad_request', `"${text}" is no name or id.`);
  return encodeURIComponent(text.toWellFormed());
}

/** A template tag for paths: what is put into one stays a single segment. */
export const path = (parts: TemplateStringsArray, ...segments: string[]): string =>
  String.raw(parts, ...segments.map(segment));

export function searchOf(query: Query): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
  return search.size > 0 ? `?${search.toString()}` : '';
}

export function throwNoAnswer(url: string, error: unknown): never {
  const cause = (error as Error).cause ?? error;
  throw new BuckslipError('no_answer', `No answer from ${url}: ${messageOf(cause).trim()}.`, { cause });
}

/** Requests to one server, with one token. A route is a path below `/api`. */
export class Connection {
  readonly url: string;
  readonly #token: string;
  readonly #fetch: Fetch;

  constructor({ url, token, fetch: given }: ClientOptions) {
    // The error that fetch has for a bad header would show the token.
    if (!/^[!-~]+$/.test(token ?? '')) {
      throw new BuckslipError(
        'unauthorized',
        'The token is empty, or holds a space or an odd character. Copy it again.',
      );
    }
    this.url = url.replace(/\/+$/, '');
    this.#token = token;
    this.#fetch = given ?? ((address, init) => fetch(address, init));
  }

  async json<T>(method: Method, route: string, options: RequestOptions = {}): Promise<T> {
    const response = await this.#send(method, route, options);
    return (response.status === 204 || response.status === 202 ? undefined : await this.#read(response)) as T;
  }

  /** Gives the value under one key of the answer. */
  async under<T>(key: string, method: Method, route: string, options?: RequestOptions): Promise<T> {
    return (await this.json<Record<string, T>>(method, route, options))[key] as T;
  }

  /** Streams a file that may not fit in memory. If the answer is cut short, the stream fails. */
  async stream(method: Method, route: string, query?: Query): Promise<ReadableStream<Uint8Array>> {
    const { body, status } = await this.#send(method, route, { query });
    if (!body) throw this.#badAnswer(status);
    return body;
  }

  async bytes(route: string): Promise<Uint8Array> {
    const response = await this.#send('GET', route, {});
    return new Uint8Array(await response.arrayBuffer().catch((error: unknown) => throwNoAnswer(this.url, error)));
  }

  /** The answer of a route that streams JSON Lines. Leaving the loop ends the request. */
  async *lines<Line>(route: string, body: unknown): AsyncGenerator<Line, void> {
    const response = await this.#send('POST', route, { body });
    if (!response.body || !response.headers.get('content-type')?.includes('ndjson'))
      throw this.#badAnswer(response.status);
    let rest = '';
    try {
      for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
        const lines = chunk.split('\n');
        lines[0] = rest + (lines[0] ?? '');
        rest = lines.pop() ?? '';
        for (const text of lines) {
          const line = JSON.parse(text) as Problem & { type: string };
          if (line.type === 'problem') throw new BuckslipError(line.code, line.detail, { problem: line });
          yield line as Line;
        }
      }
    } catch (error) {
      if (error instanceof BuckslipError) throw error;
      throwNoAnswer(this.url, error);
    }
  }

  /** The rows of a list. A page is asked for only when the one before has been used up. */
  async *rows<Row>(route: string, key: string, query: Query = {}): AsyncGenerator<Row, void> {
    const load = (cursor: Query[string]) => this.json<Paged>('GET', route, { query: { ...query, cursor } });
    for await (const page of pages(load, query.cursor)) yield* (page as unknown as Record<string, Row[]>)[key] ?? [];
  }

  async #send(method: Method, route: string, { query = {}, body, ifVersion, idempotencyKey }: RequestOptions) {
    const headers: Record<string, string> = { authorization: `Bearer ${this.#token}` };
    const isFile = body instanceof Uint8Array;
    if (body !== undefined) headers['content-type'] = isFile ? 'application/octet-stream' : 'application/json';
    if (ifVersion !== undefined) headers['if-match'] = `"${ifVersion}"`;
    if (idempotencyKey !== undefined) headers['idempotency-key'] = idempotencyKey;
    // A redirect could take the token elsewhere, or turn a write into a GET.
    const init: RequestInit = {
      method,
      headers,
      body: isFile ? (body as Uint8Array<ArrayBuffer>) : JSON.stringify(body),
      redirect: 'manual',
    };
    const send = this.#fetch;
    const response = await send(`${this.url}/api${route}${searchOf(query)}`, init).catch((error: unknown) =>
      throwNoAnswer(this.url, error),
    );
    if (response.ok) return response;

    const { status } = response;
    const problem = (await this.#read(response)) as Partial<Problem>;
    if (typeof problem.code !== 'string' || typeof problem.detail !== 'string') throw this.#badAnswer(status);
    throw new BuckslipError(problem.code, problem.detail, { status, problem: problem as Problem });
  }

  async #read(response: Response): Promise<object> {
    const answer: unknown = await response
      .json()
      .catch((error: Error) => (error.name === 'SyntaxError' ? undefined : throwNoAnswer(this.url, error)));
    if (!isObject(answer)) throw this.#badAnswer(response.status);
    return answer;
  }

  #badAnswer(status: number): BuckslipError {
    const message = `${this.url} answered with status ${status}, and not as Buckslip does. Check the URL.`;
    return new BuckslipError('bad_answer', message, { status });
  }
}

interface Paged {
  next: string | null;
}

export async function* pages<Page extends Paged>(
  load: (cursor: string | undefined) => Promise<Page>,
  first?: Query[string],
): AsyncGenerator<Page, void> {
  let cursor = first?.toString();
  do {
    const page = await load(cursor);
    yield page;
    cursor = page.next ?? undefined;
  } while (cursor !== undefined);
}
