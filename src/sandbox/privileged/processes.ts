import { fork, type ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Duplex, Readable } from 'node:stream';
import { PRIVILEGED_LIMITS, SCRIPT_SETTINGS } from '../../model/limits.ts';
import { messageOf, type ProblemCode } from '../../model/problem.ts';
import type { Log } from '../../runtime/log.ts';
import { modulePath } from '../../runtime/package.ts';
import { nameScript } from '../link.ts';
import { QUERY_FD, type ScriptQuery, type ScriptReport, type ScriptCall, type ScriptSetup } from './protocol.ts';

const MAX_AT_ONCE = 16;

/** What a program needs to run and to reach the network. The server's own settings are not among them. */
const INHERITED_VARIABLES = /^(PATH|HOME|LANG|TMPDIR|TEMP|SYSTEMROOT|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY)$/i;

type Variables = Record<string, string | undefined>;

function startChild(variables: Variables): ChildProcess {
  const handed = Object.entries(process.env).filter(
    ([name]) => INHERITED_VARIABLES.test(name) || name.startsWith(SCRIPT_SETTINGS),
  );
  const child = fork(modulePath(import.meta, './script-process'), {
    env: { ...variables, ...Object.fromEntries(handed), TZ: 'UTC' },
    execArgv: [],
    stdio: ['ignore', 'pipe', 'pipe', 'ipc', 'pipe'],
  });
  // A process that cannot start is reported when it is first called.
  return child.on('error', () => {});
}

/** What a process may ask of the server, and where its output goes. */
interface ProcessHandlers {
  answer(query: ScriptQuery): Promise<unknown>;
  log: Log;
}

/** The privileged scripts of one event, with one allowance of time. */
export class ScriptProcess {
  readonly #child: ChildProcess;
  readonly #setup: ScriptSetup;
  #isSetUp = false;
  #leftMs = PRIVILEGED_LIMITS.runningMs;

  constructor(child: ChildProcess, setup: ScriptSetup, handlers: ProcessHandlers) {
    this.#child = child;
    this.#setup = setup;
    const lines = (input: Readable) => createInterface({ input }).on('error', () => {});
    for (const output of [child.stdout, child.stderr])
      if (output) lines(output).on('line', (text) => handlers.log.info(text));
    const pipe = child.stdio?.[QUERY_FD] as Duplex | undefined;
    if (!pipe) return;
    const reply = async (line: string) => ({ value: await handlers.answer(JSON.parse(line) as ScriptQuery) });
    lines(pipe).on('line', (line) => {
      void reply(line)
        .catch((error: unknown) => ({ error: messageOf(error) }))
        .then((answer) => pipe.write(`${JSON.stringify(answer)}\n`, () => {}));
    });
  }

  /** A script that passes its time or ends its process gives a problem, like one that throws. */
  call(call: ScriptCall): Promise<ScriptReport> {
    const child = this.#child;
    const start = performance.now();
    return new Promise((resolve) => {
      const finish = (report: ScriptReport) => {
        clearTimeout(timer);
        child.off('message', onMessage).off('exit', onExit);
        this.#leftMs -= performance.now() - start;
        resolve(report);
      };
      const fail = (code: ProblemCode, what: string) => {
        this.end();
        const script = nameScript(this.#setup.program.rows[call.row], call.script);
        finish({ problem: { code, detail: `${script}: ${what}` } });
      };
      const onMessage = (message: { report?: ScriptReport }) => message.report && finish(message.report);
      const onExit = () => fail('script_error', `its process ended (${child.signalCode ?? `code ${child.exitCode}`})`);
      const seconds = PRIVILEGED_LIMITS.runningMs / 1000;
      const timer = setTimeout(() => fail('script_limit', `it ran for over ${seconds} s`), this.#leftMs);
      if (!child.connected) return onExit();
      child.on('message', onMessage).on('exit', onExit);
      child.send({ call, setup: this.#isSetUp ? undefined : this.#setup });
      this.#isSetUp = true;
    });
  }

  end(): void {
    this.#child.kill('SIGKILL');
  }
}

/** Gives each event a process of its own, so that nothing a script leaves behind reaches the next. */
export class ScriptProcessPool {
  readonly #variables: Variables;
  readonly #busy = new Set<ChildProcess>();
  readonly #waiting: (() => void)[] = [];
  /** A process that is started ahead once privileged mode is in use, since starting takes longer than most scripts. */
  #spare: ChildProcess | undefined;
  #isClosed = false;

  /** `variables` are handed to every script, besides those of this process: the ones that came from `.env`. */
  constructor(variables: Variables) {
    this.#variables = variables;
  }

  async open(setup: ScriptSetup, handlers: ProcessHandlers): Promise<ScriptProcess> {
    while (this.#busy.size >= MAX_AT_ONCE && !this.#isClosed) await new Promise<void>((go) => this.#waiting.push(go));
    if (this.#isClosed) throw new Error('the server is stopping');
    const child = this.#spare?.connected ? this.#spare : startChild(this.#variables);
    this.#spare = startChild(this.#variables);
    this.#busy.add(child);
    const free = () => this.#busy.delete(child) && this.#waiting.shift()?.();
    child.once('exit', free).once('error', free);
    return new ScriptProcess(child, setup, handlers);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const child of [this.#spare, ...this.#busy]) child?.kill('SIGKILL');
    for (const go of this.#waiting.splice(0)) go();
  }
}
