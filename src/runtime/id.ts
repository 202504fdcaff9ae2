import { randomUUID } from 'node:crypto';

let lastMs = 0;
let counter = 0;
let start = '';

/**
 * A version 7 UUID with a counter (RFC 9562 §6.2), so that ids sort in order of making. The rest comes from
 * `randomUUID`, whose pool of entropy makes this several times quicker than a call to the system for each.
 */
export function newId(): string {
  const now = Date.now();
  if (now > lastMs || counter === 0xfff) {
    [lastMs, counter] = [Math.max(now, lastMs + 1), 0];
    const time = lastMs.toString(16).padStart(12, '0');
    start = `${time.slice(0, 8)}-${time.slice(8)}-`;
  } else counter++;
  return `${start}${(0x7000 + counter).toString(16)}${randomUUID().slice(18)}`;
}
