// Installs the package in an empty folder, as a user would, and runs it. Usage: check-package.js [tarball | git]
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { parseEnv } from 'node:util';

const folder = mkdtempSync(join(tmpdir(), 'buckslip-package-'));
// So that no site of the developer's can be reached.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(BUCKSLIP_|DATABASE_URL)/.test(name)));
const run = (program, words, cwd = folder) => execFileSync(program, words, { cwd, env, encoding: 'utf8' });

function source() {
  if (process.argv[2] === 'git') return `git+${pathToFileURL('.').href}`;
  const [{ filename }] = JSON.parse(run('npm', ['pack', '--json', '--pack-destination', folder], '.'));
  return join(folder, filename);
}

async function checkServe() {
  const options = { cwd: folder, env: { ...env, BUCKSLIP_PORT: '0', BUCKSLIP_SMTP_PORT: '0' } };
  const server = spawn('node_modules/.bin/buckslip', ['serve', '--samples'], options);
  const ended = once(server, 'exit');
  server.stderr.pipe(process.stderr);
  try {
    let url;
    for await (const line of createInterface(server.stdout)) {
      url ??= /ready at (\S+)/.exec(line)?.[1];
      if (line.includes('sample folders')) break;
    }
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
    assert.match((await fetch(new URL(script, url))).headers.get('content-type'), /javascript/);
    const headers = { authorization: `Bearer ${readFileSync(join(folder, 'data/admin-token'), 'utf8').trim()}` };
    assert.equal((await fetch(`${url}/api/folders/expenses`, { headers })).status, 200);

    // A safe page is made in a confined process, which must find its libraries wherever they were installed.
    const api = (path, init) => fetch(`${url}/api/${path}`, { headers, ...init });
    const body = JSON.stringify({ attachments: [{ filename: 'note.html', base64: btoa('<p>Hello</p>') }] });
    const { id, attachments } = await (await api('folders/postmaster/items', { method: 'POST', body })).json();
    assert.match(await (await api(`items/${id}/attachments/${attachments[0].hash}/note.html/page`)).text(), /<p>Hello/);
  } finally {
    server.stdout.resume();
    server.kill();
  }
  assert.deepEqual(await ended, [0, null]);
}

try {
  writeFileSync(join(folder, 'package.json'), '{}');
  run('npm', [
    'install',
    '--prefix',
    folder,
    '--no-audit',
    '--no-fund',
    '--prefer-offline',
    '--loglevel=error',
    source(),
  ]);
  assert.match(run('npx', ['--no', 'buckslip', 'demo']), /The claim is approved/);
  await checkServe();

  const installed = (path) => join(folder, 'node_modules/buckslip', path);
  const { readSettings } = await import(pathToFileURL(installed('dist/src/server/settings.js')).href);
  assert.equal(readSettings(parseEnv(readFileSync(installed('deploy/buckslip.env'), 'utf8'))).isTrial, false);
  console.log(`The package works on Node.js ${process.versions.node}.`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
