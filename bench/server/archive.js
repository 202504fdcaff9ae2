// Import and export through the real command. DOCUMENTS (default 53,000) and MESSAGES (default 20,000) set the sizes.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withBuckslip } from './harness.js';
import { runCommand } from './meters.js';
import { eightKilobytes } from './prose.js';

const DOCUMENTS = Number(process.env.DOCUMENTS ?? 53_000);
const MESSAGES = Number(process.env.MESSAGES ?? 20_000);

/** Gives `use` a scratch directory, and a function that runs the command there and prints its rate and memory. */
async function withCommand(use) {
  const cwd = await mkdtemp(join(tmpdir(), 'bench-archive-'));
  const run = (server, token) => async (name, count, args) => {
    const env = { BUCKSLIP_URL: server.url, BUCKSLIP_TOKEN: token };
    const { seconds, memory } = await runCommand(args, { cwd, env }, server.pid());
    console.log(`${name}: ${Math.round(count / seconds)}/s. ${memory}`);
    return { perSecond: count / seconds };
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
