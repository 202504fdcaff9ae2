import { isObject } from '../../model/json.ts';
import { messageOf, type Problem, type ProblemCode } from '../../model/problem.ts';
import { Failure } from './failure.ts';

function problemLines({ code, detail, problems = [], tried = [] }: Problem): string[] {
  // The detail names the first few problems, so a list adds something only where there are several.
  const listed = problems.length > 1 ? problems.map(({ path, message }) => `  ${path} ${message}`) : [];
  return [`${detail} (${code})`, ...listed, ...tried.map(({ row, reason }) => `  ${row}: ${reason}`)];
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

/** A URL drops an empty segment, "." and "..", and would then name another route. */
function segment(text: string): string {
  if (/^\.{0,2}$/.test(text)) throw new Failure(`"${text}" is no name or id.`);
  return encodeURIComponent(text);
}

/** A template tag for paths: what is put into one stays a single segment. */
export const path = (parts: TemplateStringsArray, ...segments: string[]): string =>
  String.raw(parts, ...segments.map(segment));

export class Api {
  readonly url: string;
  readonly #token: string;

  constructor(url: string, token: string) {
    this.url = url.replace(/\/+$/, '');
    this.#token = token;
  }

  get<T>(route: string, query: Record<string, string | boolean | undefined> = {}): Promise<T> {
    const given = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) if (value !== undefined) given.set(name, String(value));
    return this.#call('GET', `${route}?${given.toString()}`);
  }

  put<T>(route: string, body: unknown): Promise<T> {
    return this.#call('PUT', route, body);
  }

  post<T>(route: string, body: unknown): Promise<T> {
    return this.#call('POST', route, body);
  }

  async #call<T>(method: string, route: string, body?: unknown): Promise<T> {
    const response = await fetch(`${this.url}/api${route}`, {
      method,
      headers: { authorization: `Bearer ${this.#token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      redirect: 'manual',
    }).catch((error: Error) => {
      throw this.#unanswered(method, error.cause ?? error);
    });
    const answer: unknown = await response.json().catch(() => undefined);
    if (response.ok && isObject(answer)) return answer as T;
    if (isObject(answer) && answer.code && answer.detail) throw new ApiFailure(answer as unknown as Problem);
    throw new Failure(`${this.url} answered with status ${response.status}, and not as Buckslip does. Check the URL.`);
  }

  #unanswered(method: string, cause: unknown): Failure {
    if ((cause as NodeJS.ErrnoException).code === 'ECONNREFUSED') {
      return new Failure(`Nothing listens at ${this.url}. Start the server, or give its address with --url.`);
    }
    const doubt = method === 'POST' ? ' The request may have arrived, so check before you repeat it.' : '';
    return new Failure(`No answer from ${this.url}: ${messageOf(cause).trim()}.${doubt}`);
  }
}
