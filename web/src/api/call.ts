import type { Problem } from '../../../src/model/problem.ts';
import type { Routes } from './routes.generated.ts';

/** The path at which the site is mounted, without a trailing slash. */
export const BASE_PATH = new URL(document.baseURI).pathname.replace(/\/$/, '');

/** A method and a path below /api: `GET /items/:id`. */
export type RouteName = keyof Routes;
export type ResponseOf<Name extends RouteName> = Routes[Name]['response'];
export type BodyOf<Name extends RouteName> = Routes[Name]['body'];

export interface CallInput<Name extends RouteName> {
  params?: Routes[Name]['params'];
  query?: Routes[Name]['query'];
  body?: BodyOf<Name> | FormData | Blob;
  /** Sent as If-Match, so that the write fails if the item has changed since the user saw it. */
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

const UNREACHABLE: Problem = { code: 'unavailable', detail: 'The server did not answer. Check your connection.' };

let csrfToken = '';
export const setCsrfToken = (token: string): void => void (csrfToken = token);

/** The URL of a route, for a link, a frame or a download. */
export function urlOf<Name extends RouteName>(name: Name, { params, query }: CallInput<Name> = {}): string {
  const values: Record<string, string> = params ?? {};
  const path = name.replace(/^\w+ /, '').replace(/:(\w+)/g, (_, key: string) => encodeURIComponent(values[key] ?? ''));
  const search = new URLSearchParams();
  for (const [key, given] of Object.entries<string | string[] | undefined>(query ?? {})) {
    for (const value of [given].flat()) if (value) search.append(key, value);
  }
  return `${BASE_PATH}/api${path}${search.size > 0 ? `?${search.toString()}` : ''}`;
}

/** Returns the response if the call succeeds, and throws an ApiError otherwise. */
export async function send<Name extends RouteName>(name: Name, input: CallInput<Name> = {}): Promise<Response> {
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
  const isProblem = response?.headers.get('content-type')?.includes('problem+json');
  throw new ApiError(response?.status ?? 0, isProblem ? ((await response?.json()) as Problem) : UNREACHABLE);
}

export async function call<Name extends RouteName>(name: Name, input?: CallInput<Name>): Promise<ResponseOf<Name>> {
  const text = await (await send(name, input)).text();
  return JSON.parse(text || 'null') as ResponseOf<Name>;
}
