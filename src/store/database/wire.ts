import type { MessagePort } from 'node:worker_threads';

/** To the database's thread: a port that will carry a session in PostgreSQL's wire protocol, or the word to stop. */
export type Command = MessagePort | 'stop';

export type Report = { kind: 'ready' } | { kind: 'warning' | 'fatal'; message: string };

/** Joins the chunks in memory of their own, which then changes threads without a second copy. */
export function sendBytes(port: MessagePort, chunks: Uint8Array[]): void {
  const bytes = Buffer.allocUnsafeSlow(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  port.postMessage(bytes.buffer, [bytes.buffer]);
}
