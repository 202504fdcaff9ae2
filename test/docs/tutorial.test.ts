import { MAIN, run, startServe } from '../cli/run.ts';
import { emptyFolder, freshDatabase } from '../support/database.ts';
import { textOf } from './pages.ts';

const END_OF_BLOCK = '<end of block>';

const PRELUDE = `
exec 2>&1
npx() { shift; "$NODE" "$MAIN" "$@"; }
replace() {
  local text=$(<"$1")
  [[ $text == *"$2"* ]] || { echo "$1 lacks: $2"; exit 1; }
  printf '%s\\n' "\${text%%"$2"*}$3\${text#*"$2"}" > "$1"
}`;

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** A diff names its file in the first line, and has " …" between its parts. */
function editsOf(diff: string): string {
  const [, file, parts] = /^--- (.+)\n([^]*)\n$/.exec(diff)!;
  const without = (sign: string, lines: string[]) =>
    quoted(lines.flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1))).join('\n'));
  const hunks = parts.split('\n …\n').map((part) => part.split('\n'));
  return hunks.map((lines) => `replace ${file} ${without('+', lines)} ${without('-', lines)}`).join('\n');
}

/** The test starts the server itself, on free ports. */
const commandsOf = (block: string) =>
  block.replace('npx buckslip serve --samples\n', '').replace(/^(.*) # fails$/gm, 'if $1; then exit 1; fi');

/** In what the page shows of the output, "…" stands for anything. */
const patternOf = (shown: string) =>
  new RegExp(
    shown
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      .replace(/\s*…\s*/g, '[^]*?'),
  );

test('the tutorial can be followed, and its commands print what it shows', async () => {
  const steps: { script: string; shown: string }[] = [];
  for (const [, language, code] of textOf('docs/tutorial.md').matchAll(/^```(\w+)\n([^]*?)^```$/gm)) {
    if (language === 'text') steps.at(-1)!.shown = code;
    else steps.push({ script: language === 'diff' ? editsOf(code) : commandsOf(code), shown: '' });
  }

  const [database, folder] = await Promise.all([freshDatabase(), emptyFolder()]);
  const [cwd, env] = [folder.dataDir, { DATABASE_URL: database.url, BUCKSLIP_DATA: database.dataDir }];
  const server = await startServe({ cwd, env }, 'audit $claim');
  try {
    const script = [PRELUDE, ...steps.map((step) => `${step.script}\necho '${END_OF_BLOCK}'`)].join('\n');
    const ports = { BUCKSLIP_PORT: server.port, BUCKSLIP_SMTP_PORT: server.smtpPort };
    const place = { cwd, env: { ...env, ...ports, NODE: process.execPath, MAIN } };
    const { code, stdout } = await run('bash', ['--norc', '-euc', script], place);
    const outputs = stdout.split(`${END_OF_BLOCK}\n`);
    expect({ code, unfinished: outputs.at(-1) }).toEqual({ code: 0, unfinished: '' });
    steps.forEach(({ shown }, index) => expect(outputs[index]).toMatch(patternOf(shown)));
  } finally {
    await server.stop();
    await Promise.all([database.remove(), folder.remove()]);
  }
}, 120_000);
