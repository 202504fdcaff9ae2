import { STATUS_CODES } from 'node:http';
import type { Answer } from './caller.ts';

const MAX_PAUSE_MS = 3600_000;
/** For an endpoint that is overloaded, and does not say for how long. */
export const USUAL_PAUSE_MS = 30_000;

/** The endpoint is gone, or will never take this call. Any other failure may be a deployment or a secret, soon mended. */
const FINAL = [410, 413, 422];
const OVERLOADED = [429, 502, 503, 504];

export interface Verdict {
  status: 'sent' | 'deferred' | 'rejected';
  reply: string;
  /** For how long the endpoint should get no calls at all. */
  pauseMs?: number;
}

/** RFC 9110 §10.2.3: seconds, or a date. */
function waitOf(retryAfter: string, now: number): number | undefined {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, Math.min(ms, MAX_PAUSE_MS));
}

/** Standard Webhooks 1.0.0, "Delivery success and failure". */
export function verdictOf({ status, retryAfter = '' }: Omit<Answer, 'text'>, now: number): Verdict {
  const line = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status >= 200 && status < 300) return { status: 'sent', reply: line };
  const isRedirect = status >= 300 && status < 400;
  const reply = isRedirect ? `${line}: redirects are not followed, so change the URL` : line;
  if (FINAL.includes(status)) return { status: 'rejected', reply };
  const pauseMs = waitOf(retryAfter, now) ?? (OVERLOADED.includes(status) ? USUAL_PAUSE_MS : undefined);
  return { status: 'deferred', reply, pauseMs };
}
