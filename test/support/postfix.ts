import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);
const POSTFIX = '/usr/sbin/postfix';

export const whyNoPostfix = (): string | undefined =>
  existsSync(POSTFIX) ? (process.getuid?.() === 0 ? undefined : 'Postfix needs root') : 'Postfix is not installed';

interface Ports {
  postfix: number;
  buckslip: number;
  /** Takes the mail of example.com. */
  mailboxes: number;
}

/** The lines for main.cf, as the manual gives them. */
async function documentedSettings(ports: Ports, keyAndChain: string): Promise<string> {
  const page = await readFile(new URL('../../docs/mail-setup.md', import.meta.url), 'utf8');
  return /^## Postfix$.*?```ini\n(.*?)```/ms
    .exec(page)![1]
    .replace(':2525 }', `:${ports.buckslip}, example.com=smtp:[127.0.0.1]:${ports.mailboxes} }`)
    .replace('/etc/postfix/key-and-chain.pem', keyAndChain);
}

/** It listens on loopback, asks no DNS, and has no way to deliver but the two that transport_maps names. */
const confinement = (folder: string) => `
compatibility_level = 3.6
queue_directory = ${folder}/queue
data_directory = ${folder}/data
maillog_file_prefixes = ${folder}
maillog_file = ${folder}/log
myhostname = mx.example.com
mydestination =
alias_maps =
recipient_delimiter = +
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.1/32
smtp_dns_support_level = disabled
smtpd_peername_lookup = no
default_transport = error:no outside delivery
relay_transport = error:no outside delivery
local_transport = error:no local delivery
`;

const services = (port: number) => `
127.0.0.1:${port} inet n - n - - smtpd
cleanup  unix n - n - 0 cleanup
qmgr     unix n - n 300 1 qmgr
tlsmgr   unix - - n 1000? 1 tlsmgr
rewrite  unix - - n - - trivial-rewrite
bounce   unix - - n - 0 bounce
defer    unix - - n - 0 bounce
trace    unix - - n - 0 bounce
verify   unix - - n - 1 verify
flush    unix n - n 1000? 0 flush
proxymap unix - - n - - proxymap
smtp     unix - - n - - smtp
error    unix - - n - - error
retry    unix - - n - - error
anvil    unix - - n - 1 anvil
scache   unix - - n - 1 scache
postlog  unix-dgram n - n - 1 postlogd
`;

/** A Postfix with its own settings and queue. 127.0.0.1 is its own network, and 127.0.0.2 stands for the outside. */
export async function startPostfix(ports: Ports) {
  const folder = await mkdtemp(join(tmpdir(), 'buckslip-postfix-'));
  const [config, pem] = [join(folder, 'config'), join(folder, 'key-and-chain.pem')];
  const log = () => readFile(join(folder, 'log'), 'utf8').catch(() => '');
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
  try {
    await chmod(folder, 0o755);
    await Promise.all([mkdir(config), mkdir(join(folder, 'queue'))]);
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mx.example.com -keyout -';
    await writeFile(pem, (await run('openssl', request.split(' '))).stdout, { mode: 0o600 });
    await writeFile(join(config, 'main.cf'), confinement(folder) + (await documentedSettings(ports, pem)));
    await writeFile(join(config, 'master.cf'), services(ports.postfix));
    await run(POSTFIX, ['-c', config, 'start']);
  } catch (error) {
    const said = await log();
    await remove();
    throw new Error(`Postfix did not start: ${said}`, { cause: error });
  }
  return { log, stop: () => run(POSTFIX, ['-c', config, 'stop']).finally(remove) };
}
