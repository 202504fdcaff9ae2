import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runBuckslip } from './run.ts';

test('the help of serve lists the settings, and a command starts without the libraries that are slow to load', async () => {
  const listLoads = `import { registerHooks } from 'node:module';
    registerHooks({ load: (url, context, next) => (console.error(url), next(url, context)) });`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(listLoads)}` };
  const { stdout, stderr } = await runBuckslip(['serve', '--help'], { cwd: tmpdir(), env });
  expect(stdout).toMatch(/BUCKSLIP_SMTP_PORT .* \(default: 2525\)/);
  expect(stderr).toContain('commander');
  expect(stderr).not.toMatch(/node_modules\/(typebox|ajv|knex)/);
});

test('the demo approves a claim, touches nothing that is configured, and leaves nothing behind', async () => {
  const cwd = await mkdtemp(join(tmpdir(), 'buckslip-test-'));
  let connections = 0;
  const configured = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await once(configured.listen(0, '127.0.0.1'), 'listening');
  const { port } = configured.address() as AddressInfo;
  const env = {
    TMPDIR: cwd,
    DATABASE_URL: `postgres://127.0.0.1:${port}/real`,
    BUCKSLIP_SMTP_URL: `smtp://127.0.0.1:${port}`,
    BUCKSLIP_URL: `http://127.0.0.1:${port}`,
    BUCKSLIP_PORT: String(port),
  };
  try {
    const { code, stdout, stderr } = await runBuckslip(['demo'], { cwd, env });
    expect({ code, stderr, connections }).toEqual({ code: 0, stderr: '', connections: 0 });
    expect(stdout).toMatch(/onReceive by max@example.com .* Pending -> Approved/);
    expect(await readdir(cwd)).toEqual([]);
  } finally {
    configured.close();
    await rm(cwd, { recursive: true });
  }
});
