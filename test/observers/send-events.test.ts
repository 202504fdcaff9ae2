import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sendEvents } from '../../src/api/streams.ts';

/** A stream that always has more, written to a response that holds 1 kB. */
function start() {
  const ending = new AbortController();
  let made = 0;
  const stream: any = {
    start: { audit: 0, mail: 0 },
    ended: ending.signal,
    end: () => ending.abort(),
    async *batches() {
      while (!ending.signal.aborted) yield { entries: [], end: { audit: ++made, mail: 0 } };
    },
  };
  const response: any = Object.assign(new PassThrough({ highWaterMark: 512 }), { req: {}, writeHead: () => response });
  return { stream, response, made: () => made, sending: sendEvents(response, stream, console as any) };
}

test('no more is read for a client than it has room for, and none is dropped', async () => {
  const { response, made, sending } = start();
  await nextTurn();
  expect(made()).toBeLessThan(200);
  let text = '';
  for await (const chunk of response) if ((text += chunk).includes('id: 500-0')) break;
  const ids = Array.from(text.matchAll(/^id: (\d+)/gm), ([, id]) => Number(id));
  expect(ids).toEqual([...ids.keys()]);
  await sending;
});

test('a client that has stopped reading does not hold up the end of its stream', async () => {
  const { stream, response, sending } = start();
  await nextTurn();
  stream.end();
  await Promise.all([sending, once(response, 'close')]);
  expect(response.destroyed).toBe(true);
});
