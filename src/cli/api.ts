// How commands find the server and call it.
import { join } from 'node:path';
import {
  BuckslipError,
  Connection,
  pages,
  path as clientPath,
  type Method,
  type Query,
  type RequestOptions,
} from '../client/connection.ts';
import { messageOf, type Problem, type ProblemCode } from '../model/problem.ts';
import { readSecretFile } from '../server/secret-files.ts';
import type { Environment } from '../server/settings.ts';
import { isOwnServer, localSite, settingIn } from './environment.ts';
import { Failure } from './terminal.ts';

function problemLines({ code, detail, problems = [], tried = [] }: Problem): string[] {
  // The detail ends with the first few problems. If there are several, that part is replaced by a list.
  const listed = problems.length > 1 ? problems.map(({ path, message }) => `${path} ${message}`.trim()) : [];
  const heading = listed[0] ? detail.split(`: ${listed[0]}`)[0] : detail;
  return [
    `${heading} (${code})`,
    ...listed.map((line) => `  ${line}`),
    ...tried.map(({ row, reason }) => `  ${row}: ${reason}`),
  ];
}

/** The server refused the request. */
export class ApiFailure extends Failure {
  readonly problem: Problem;

  constructor(problem: Problem, advice: string[] = []) {
    super([...problemLines(problem), ...advice]);
    this.problem = problem;
  }
}

export const isRefusal = (error: unknown, code: ProblemCode): error is ApiFailure =>
  error instanceof ApiFailure && error.problem.code === code;

/** Runs a step of the client that sends no request, and turns its error into a failure. */
function orFail<T>(step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof BuckslipError ? new Failure(error.message) : error;
  }
}

/** A template tag for paths, which escapes each value so that it stays a single segment. */
export const path = (parts: TemplateStringsArray, ...segments: string[]): string =>
  orFail(() => clientPath(parts, ...segments));

/** The library's client, with its errors put into words for the person at the terminal. */
export class Api {
  readonly url: string;
  readonly #connection: Connection;

  constructor(url: string, token: string) {
    this.#connection = orFail(() => new Connection({ url, token }));
    this.url = this.#connection.url;
  }

  get<T>(route: string, query?: Query): Promise<T> {
    return this.#call('GET', route, { query });
  }

  /** Yields every page of a list, from the start or from the given cursor. */
  pages<Page>(route: string, query: Query = {}, first?: string): AsyncGenerator<Page> {
    return pages((cursor) => this.get<Page & { next: string | null }>(route, { ...query, cursor }), first);
  }

  put<T>(route: string, body: unknown, query?: Query): Promise<T> {
    return this.#call('PUT', route, { body, query });
  }

  stream(route: string, query: Query): Promise<ReadableStream<Uint8Array>> {
    return this.#inWords('GET', this.#connection.stream('GET', route, query));
  }

  post<T>(route: string, body: unknown, idempotencyKey?: string): Promise<T> {
    return this.#call('POST', route, { body, idempotencyKey });
  }

  async *lines<Line>(route: string, body: unknown): AsyncGenerator<Line> {
    try {
      yield* this.#connection.lines<Line>(route, body);
    } catch (error) {
      // A route that answers in lines changes nothing, so it is as safe to repeat as a GET.
      throw error instanceof BuckslipError ? this.#failureOf('GET', error) : error;
    }
  }

  #call<T>(method: Method, route: string, options: RequestOptions): Promise<T> {
    return this.#inWords(method, this.#connection.json<T>(method, route, options));
  }

  #inWords<T>(method: Method, call: Promise<T>): Promise<T> {
    return call.catch((error: unknown) => {
      throw error instanceof BuckslipError ? this.#failureOf(method, error) : error;
    });
  }

  #failureOf(method: Method, { code, problem, message, cause }: BuckslipError): Failure {
    if (problem) return new ApiFailure(problem);
    if ((cause as NodeJS.ErrnoException | undefined)?.code === 'ECONNREFUSED') {
      return new Failure(`Nothing listens at ${this.url}. Start the server, or give its address with --url.`);
    }
    const isInDoubt = code === 'no_answer' && method === 'POST';
    return new Failure(isInDoubt ? `${message} The request may have arrived, so check before you repeat it.` : message);
  }
}

function isServerUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password, search, hash } = new URL(text);
  return ['http:', 'https:'].includes(protocol) && !(username || password || search || hash);
}

async function storedAdminToken(url: string, environment: Environment): Promise<string> {
  const { dataDir, url: ownUrl } = localSite(environment);
  if (!isOwnServer(url, environment)) {
    throw new Failure(
      `Set BUCKSLIP_TOKEN to a token for ${url}. The one in the data folder is only for ${ownUrl} on this machine.`,
    );
  }
  const token = await readSecretFile(dataDir, 'admin-token').catch((error: unknown) => {
    throw new Failure(`Set BUCKSLIP_TOKEN. The administrator's token cannot be read: ${messageOf(error)}`);
  });
  if (token) return token;
  throw new Failure(`There is no ${join(dataDir, 'admin-token')}. Start the server here, or set BUCKSLIP_TOKEN.`);
}

/** The server to call, and the token to call it with. */
export async function findServer(environment: Environment, givenUrl?: string): Promise<{ url: string; token: string }> {
  const url = givenUrl ?? settingIn(environment, 'URL') ?? localSite(environment).url;
  if (!isServerUrl(url)) {
    throw new Failure(
      "The server's address must be like https://flow.example.com. Check --url, BUCKSLIP_URL, _HOST and _PORT.",
    );
  }
  // `BUCKSLIP_TOKEN=$unset` must not turn somebody's command into the administrator's.
  if (environment.BUCKSLIP_TOKEN?.trim() === '')
    throw new Failure('BUCKSLIP_TOKEN is empty. Give a token, or unset it.');
  const token =
    settingIn(environment, 'TOKEN') ??
    settingIn(environment, 'ADMIN_TOKEN') ??
    (await storedAdminToken(url, environment));
  return { url, token };
}

export async function connect(environment: Environment, givenUrl?: string): Promise<Api> {
  const { url, token } = await findServer(environment, givenUrl);
  return new Api(url, token);
}
