import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createTransport } from 'nodemailer';
import { QUICK_START } from '../../support/quick-start.ts';

const ENTRY = fileURLToPath(new URL('../fixtures/node.js', import.meta.url));
export const ADMIN_TOKEN = 'token-of-a-test-process';
export const DOMAIN = 'flow.example.com';
export const RELAY = 'mx.example.com';

/** `npm run faults` sets it. Tests that must wait for real time, or need much memory, run only then. */
export const IS_LONG_RUN = Boolean(process.env.LONG_RUN);
export const longTest = IS_LONG_RUN ? test : test.skip;

export const times = <T>(length: number, make: (index: number) => T | Promise<T>) =>
  Promise.all(Array.from({ length }, async (_, index) => make(index)));

/** A server in a process of its own, which can be stopped in every way and started again. */
export class Node {
  readonly settings: Record<string, string>;
  readonly #execArgv: string[];
  #child: ChildProcess;
  #aheadMs = 0;
  port: number | undefined;
  smtpPort: number | undefined;
  /** Gives the exit code. */
  ended: Promise<number | null>;
  log = '';

  constructor(settings: Record<string, string>, execArgv: string[] = []) {
    this.#execArgv = execArgv;
    this.settings = {
      BUCKSLIP_PORT: '0',
      BUCKSLIP_SMTP_PORT: '0',
      BUCKSLIP_DOMAIN: DOMAIN,
      BUCKSLIP_ADMIN_TOKEN: ADMIN_TOKEN,
      BUCKSLIP_SECRET: 'one secret for all the nodes of a test',
      BUCKSLIP_SENDER_AUTH: 'relay',
      BUCKSLIP_AUTHSERV_ID: RELAY,
      BUCKSLIP_LOG_LEVEL: 'warn',
      ...settings,
    };
  }

  get isRunning(): boolean {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  async start(): Promise<this> {
    const options = { env: { ...QUICK_START, ...this.settings }, execArgv: this.#execArgv };
    const child = fork(ENTRY, [String(this.#aheadMs)], { ...options, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
    this.#child = child;
    child.stderr.on('data', (chunk) => (this.log = (this.log + chunk).slice(-20_000)));
    this.ended = once(child, 'close').then(([code]) => {
      // Another program may get these ports next.
      this.port = this.smtpPort = undefined;
      return code;
    });
    const ports = await Promise.race([once(child, 'message'), this.ended]);
    if (!Array.isArray(ports)) throw new Error(`The node did not start: ${this.log}`);
    return Object.assign(this, ports[0]);
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.signal(signal);
    this.port = this.smtpPort = undefined;
    return this.ended;
  }

  /** Resolves once the node knows, so it must not be starting or frozen. */
  async setClockAhead(ms: number): Promise<void> {
    this.#aheadMs = ms;
    if (!this.isRunning) return;
    this.#child.send(ms, () => {});
    await Promise.race([once(this.#child, 'message'), this.ended]);
  }

  /** The most that it has held since it started. It needs Linux. */
  peakMegabytes(): number {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.#child.pid}/status`, 'utf8'))[1]) / 1024;
  }

  /** As the administrator, unless `headers` says otherwise. Text and bytes are sent as they are. */
  async call(method: string, path: string, body?: any, headers: Record<string, string> = {}) {
    if (!this.port) throw new Error('The node is down.');
    const response = await fetch(`http://127.0.0.1:${this.port}${path}`, {
      method,
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers },
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  async ok(method: string, path: string, body?: any): Promise<any> {
    const answer = await this.call(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${answer.text}`);
    return answer.body;
  }

  async folder(name: string, table: object): Promise<void> {
    await this.ok('PUT', `/api/workflows/${name}`, table);
    await this.ok('PUT', `/api/folders/${name}`, { workflow: name });
  }

  /** Every page of a list. */
  async all(path: string, key: string): Promise<any[]> {
    const found = [];
    for (let cursor = ''; ;) {
      const page = await this.ok('GET', `${path}&limit=1000${cursor}`);
      found.push(...page[key]);
      if (!page.next) return found;
      cursor = `&cursor=${encodeURIComponent(page.next)}`;
    }
  }

  /** Gives the SMTP code, or 0 where the connection failed. */
  async deliver(from: string, to: string | string[], raw: string | Buffer): Promise<number> {
    if (!this.smtpPort) return 0;
    const sending = createTransport({ host: '127.0.0.1', port: this.smtpPort }).sendMail({
      envelope: { from, to },
      raw,
    });
    return sending.then(
      ({ rejectedErrors }: any) => rejectedErrors?.[0]?.responseCode ?? 250,
      (error) => error.responseCode ?? 0,
    );
  }
}
