import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { QUICK_START } from '../support/quick-start.ts';

export const MAIN = fileURLToPath(new URL('../../src/cli/main.ts', import.meta.url));

export interface Place {
  cwd: string;
  env?: Record<string, string | undefined>;
}

/** Nothing but PATH is inherited, so no test can reach a site that the developer has set up. */
const optionsFor = ({ cwd, env }: Place) => ({
  cwd,
  env: { PATH: process.env.PATH, ...QUICK_START, ...env },
  timeout: 120_000,
});

export const run = (program: string, args: string[], place: Place) =>
  new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(program, args, optionsFor(place), (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });

export const runBuckslip = (args: string[], place: Place) => run(process.execPath, [MAIN, ...args], place);

/** Starts `serve --samples` on free ports, and resolves once it has printed `lastWords`. */
export async function startServe(place: Place, lastWords: string) {
  const env = { BUCKSLIP_PORT: '0', BUCKSLIP_SMTP_PORT: '0', ...place.env };
  const child = spawn(process.execPath, [MAIN, 'serve', '--samples'], optionsFor({ ...place, env }));
  const closed = once(child, 'close');
  let [output, log] = ['', ''];
  child.stderr.on('data', (chunk) => (log += chunk));
  await new Promise<void>((resolve, reject) => {
    child.stdout.on('data', (chunk) => (output += chunk).includes(lastWords) && resolve());
    void closed.then(() => reject(new Error(`The server ended: ${log}`)));
  });
  return {
    output: () => output,
    port: /ready at \S+:(\d+)/.exec(output)![1],
    smtpPort: /SMTP on \S+ port (\d+)/.exec(output)![1],
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return (await closed)[0];
    },
  };
}
