import {
  BuckslipError,
  Connection,
  path as clientPath,
  type Method,
  type Query,
  type RequestOptions,
} from '../../client/connection.ts';
import type { Problem, ProblemCode } from '../../model/problem.ts';
import { Failure } from './failure.ts';

function problemLines({ code, detail, problems = [], tried = [] }: Problem): string[] {
  // The detail ends with the first few problems. Several are easier to read as a list, in place of that.
  const listed = problems.length > 1 ? problems.map(({ path, message }) => `${path} ${message}`.trim()) : [];
  const heading = listed[0] ? detail.split(`: ${listed[0]}`)[0] : detail;
  return [
    `${heading} (${code})`,
    ...listed.map((line) => `  ${line}`),
    ...tried.map(({ row, reason }) => `  ${row}: ${reason}`),
  ];
}

/** The server said no. */
export class ApiFailure extends Failure {
  readonly problem: Problem;

  constructor(problem: Problem, advice: string[] = []) {
    super([...problemLines(problem), ...advice]);
    this.problem = problem;
  }
}

export const isRefusal = (error: unknown, code: ProblemCode): error is ApiFailure =>
  error instanceof ApiFailure && error.problem.code === code;

/** Runs a step of the client that sends nothing. */
function orFail<T>(step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof BuckslipError ? new Failure(error.message) : error;
  }
}

/** A template tag for paths: what is put into one stays a single segment. */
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

  put<T>(route: string, body: unknown): Promise<T> {
    return this.#call('PUT', route, { body });
  }

  post<T>(route: string, body: unknown, idempotencyKey?: string): Promise<T> {
    return this.#call('POST', route, { body, idempotencyKey });
  }

  async *lines<Line>(route: string, body: unknown): AsyncGenerator<Line> {
    try {
      yield* this.#connection.lines<Line>(route, body);
    } catch (error) {
      // Such a route changes nothing, so there is no doubt about repeating it.
      throw error instanceof BuckslipError ? this.#failureOf('GET', error) : error;
    }
  }

  #call<T>(method: Method, route: string, options: RequestOptions): Promise<T> {
    return this.#connection.json<T>(method, route, options).catch((error: unknown) => {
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
