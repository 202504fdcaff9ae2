import type { Problem } from '../../../src/model/problem.ts';
import type { Routes } from './routes.generated.ts';

/** Where the site is mounted, with no slash at the end. */
export const BASE_PATH = new URL(document.baseURI).pathname.replace(/\/$/, '');

/** A method and a path below /api: `GET /items/:id`. */
export type RouteName = keyof Routes;
export type Answer<Name extends RouteName> = Routes[Name]['response'];
export type Body<Name extends RouteName> = Routes[Name]['body'];

export interface Input<Name extends RouteName> {
  params?: Routes[Name]['params'];
  query?: Routes[Name]['query'];
  body?: Body<Name> | FormData | Blob;
  /** The version of the item that the person saw. */
  ifVersion?: number;
  idempotencyKey?: string;
  signal?: AbortSignal;
}

export class ApiError extends Error {
  readonly status: number;
  readonly problem: Problem;

  constructor(status: number, problem: Problem) {
    super(problem.detail);
    this.status = status;
    this.problem = problem;
  }
}

const NO_ANSWER: Problem = { code: 'unavailable', detail: 'The server did not answer. Check your connection.' };

let csrfToken = '';
export const setCsrfToken = (token: string): void => void (csrfToken = token);

/** The address of a route, for a link, a frame or a download. */
export function urlOf<Name extends RouteName>(name: Name, { params, query }: Input<Name> = {}): string {
  const values: Record<string, string> = params ?? {};
  const path = name.replace(/^\w+ /, '').replace(/:(\w+)/g, (_, key: string) => encodeURIComponent(values[key] ?? ''));
  const search = new URLSearchParams();
  for (const [key, given] of Object.entries<string | string[] | undefined>(query ?? {})) {
    for (const value of [given].flat()) if (value) search.append(key, value);
  }
  return `${BASE_PATH}/api${path}${search.size > 0 ? `?${search.toString()}` : ''}`;
}

/** Gives the response of a call that succeeds, and throws an ApiError for any other. */
export async function send<Name extends RouteName>(name: Name, input: Input<Name> = {}): Promise<Response> {
  const { body, ifVersion, idempotencyKey, signal } = input;
  const isRaw = body === undefined || body instanceof FormData || body instanceof Blob;
  const headers = new Headers({ 'x-csrf-token': csrfToken });
  if (!isRaw) headers.set('content-type', 'application/json');
  if (ifVersion !== undefined) headers.set('if-match', `"${ifVersion}"`);
  if (idempotencyKey) headers.set('idempotency-key', idempotencyKey);

  const request = { method: name.split(' ')[0], headers, signal, body: isRaw ? body : JSON.stringify(body) };
  const response = await fetch(urlOf(name, input), request).catch(() => undefined);
  if (response?.ok) return response;
  // A proxy in front of a server that is down answers with a page of its own.
  const isOurs = response?.headers.get('content-type')?.includes('problem+json');
  throw new ApiError(response?.status ?? 0, isOurs ? ((await response?.json()) as Problem) : NO_ANSWER);
}

export async function call<Name extends RouteName>(name: Name, input?: Input<Name>): Promise<Answer<Name>> {
  const text = await (await send(name, input)).text();
  return JSON.parse(text || 'null') as Answer<Name>;
}
