import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { ForbiddenAddress, guardedLookup, urlFault, type Resolve } from './guard.ts';

const MAX_ANSWER_BYTES = 4096;
/** Below the 5 s after which many servers close an idle connection. */
const IDLE_MS = 4000;

export interface Answer {
  status: number;
  retryAfter: string | undefined;
  /** The start of its body. */
  text: string;
}

/** The status is what counts, so a body that breaks off is no failure. To stop reading closes the connection. */
async function startOf(answer: IncomingMessage): Promise<string> {
  let bytes = Buffer.alloc(0);
  answer.on('error', () => {});
  answer.on('data', (chunk: Buffer) => {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_ANSWER_BYTES) answer.destroy();
  });
  await new Promise((resolve) => answer.on('close', resolve));
  return bytes.toString('utf8', 0, MAX_ANSWER_BYTES);
}

/** Posts to the addresses that the guard allows. It follows no redirect, and uses no proxy. */
export class Caller {
  readonly #networks: string[];
  readonly #agents: { plain: http.Agent; secure: https.Agent };

  constructor(networks: string[], resolve: Resolve) {
    const options = (protocol: string) => ({
      keepAlive: true,
      timeout: IDLE_MS,
      lookup: guardedLookup(resolve, protocol, networks),
    });
    this.#networks = networks;
    this.#agents = { plain: new http.Agent(options('http:')), secure: new https.Agent(options('https:')) };
  }

  async post(url: string, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<Answer> {
    const fault = urlFault(url, this.#networks);
    if (fault) throw new ForbiddenAddress(fault);
    const target = new URL(url);
    const [{ request }, agent] =
      target.protocol === 'https:' ? [https, this.#agents.secure] : [http, this.#agents.plain];
    const sent = request(target, { method: 'POST', headers, agent, signal }).on('error', () => {});
    // Unheeded, a 101 would leave this waiting on a request that is over.
    sent.on('upgrade', (_answer, socket) => {
      socket.destroy();
      sent.emit('error', new Error('it tried to switch protocols'));
    });
    try {
      const [answer] = (await once(sent.end(body), 'response')) as [IncomingMessage];
      return { status: answer.statusCode ?? 0, retryAfter: answer.headers['retry-after'], text: await startOf(answer) };
    } catch (error) {
      // The other side closed an idle connection just as it was taken up again.
      const wasStale = sent.reusedSocket && (error as NodeJS.ErrnoException).code === 'ECONNRESET';
      if (wasStale && !signal.aborted) return this.post(url, headers, body, signal);
      throw error;
    }
  }

  close(): void {
    for (const agent of Object.values(this.#agents)) agent.destroy();
  }
}
