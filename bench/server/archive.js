// Import and export through the real command. DOCUMENTS (default 53,000) and MESSAGES (default 20,000) set the sizes.
// Memory is read from /proc, so this needs Linux.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withBuckslip } from './harness.js';

const MAIN = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
const DOCUMENTS = Number(process.env.DOCUMENTS ?? 53_000);
const MESSAGES = Number(process.env.MESSAGES ?? 20_000);

const WORDS = Array.from({ length: 5000 }, () => randomBytes(3).toString('hex'));
const line = () => Array.from({ length: 10 }, () => WORDS[Math.floor(Math.random() * WORDS.length)]).join(' ');
const eightKilobytes = () => `${Array.from({ length: 115 }, line).join('\n')}\n`;

function megabytesOf(pid) {
  try {
    return Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);
  } catch {
    return undefined;
  }
}

/** Gives `use` a scratch directory, and a function that runs the command there and prints its rate and memory. */
async function withCommand(use) {
  const cwd = await mkdtemp(join(tmpdir(), 'bench-archive-'));
  const run = (server, token) => async (name, count, args) => {
    const env = { BUCKSLIP_URL: `http://127.0.0.1:${server.port}`, BUCKSLIP_TOKEN: token };
    const start = performance.now();
    const child = spawn(process.execPath, [MAIN, ...args], { cwd, env, stdio: ['ignore', 'inherit', 'inherit'] });
    const samples = [];
    const sampling = setInterval(() => samples.push([megabytesOf(child.pid), megabytesOf(server.pid())]), 100);
    const [code] = await once(child, 'exit').finally(() => clearInterval(sampling));
    if (code !== 0) throw new Error(`${name} failed`);
    const perSecond = (count * 1000) / (performance.now() - start);
    const whole = samples.filter(([command]) => command);
    const memory = (side) => [0.1, 0.5, 1].map((share) => whole[Math.ceil(whole.length * share) - 1][side]).join(', ');
    console.log(
      `${name}: ${Math.round(perSecond)}/s. MB at 10%, 50% and 100% of the time: command ${memory(0)}; server ${memory(1)}`,
    );
    return { perSecond };
  };
  return withBuckslip({}, async (server) => {
    await server.call('PUT', '/api/folders/archive', {});
    return use(cwd, run(server, await server.tokenOf('archivist@example.com', ['admin'])));
  }).finally(() => rm(cwd, { recursive: true }));
}

/** Every fourth is a reply. */
function* mbox() {
  for (let n = 0; n < MESSAGES; n++) {
    const cites = n % 4 === 3 ? `In-Reply-To: <${n - 1}@example.org>\n` : '';
    const head = `From: ann@example.org\nSubject: Message ${n}\nDate: 2 Mar 2020 09:00:00 +0000\nMessage-ID: <${n}@example.org>\n`;
    yield `From ann@example.org Mon Mar  2 09:00:00 2020\n${head}${cites}\n${eightKilobytes()}\n`;
  }
}

export const archive = {
  'import-documents': () =>
    withCommand(async (cwd, run) => {
      for (let n = 0; n < DOCUMENTS; n++) {
        const directory = join(cwd, 'documents', String(Math.floor(n / 1000)));
        if (n % 1000 === 0) await mkdir(directory, { recursive: true });
        await writeFile(join(directory, `${n}.txt`), eightKilobytes());
      }
      const first = await run('documents', DOCUMENTS, ['import', 'archive', 'documents']);
      await run('the same again', DOCUMENTS, ['import', 'archive', 'documents']);
      return first;
    }),
  'import-mbox': () =>
    withCommand(async (cwd, run) => {
      await writeFile(join(cwd, 'in.mbox'), mbox());
      const imported = await run('mbox in', MESSAGES, ['import', 'archive', 'in.mbox']);
      await run('mbox out', MESSAGES, ['export', 'archive', '--mbox', 'out.mbox']);
      return imported;
    }),
};
