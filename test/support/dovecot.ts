import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ImapFlow } from 'imapflow';
import { eventually, freePort } from './process.ts';

const DOVECOT = '/usr/sbin/dovecot';
export const PASSWORD = 'correct-horse';

export const whyNoDovecot = (): string | undefined =>
  existsSync('/usr/lib/dovecot/imap') ? undefined : 'Dovecot is not installed';

/** Dovecot will not keep mail as root, so there it runs as nobody. */
function account() {
  const who = process.getuid?.() === 0 ? ['nobody'] : [];
  const [user, group, uid, gid] = ['-un', '-gn', '-u', '-g'].map((flag) =>
    String(execFileSync('id', [flag, ...who])).trim(),
  );
  return { user, group, uid: Number(uid), gid: Number(gid) };
}

interface Options {
  /** Where it asks whose an OAuth2 token is. */
  introspectionUrl?: string;
}

/** Any user may sign in with PASSWORD. */
const configuration = (folder: string, ports: number[], { user, group }, { introspectionUrl }: Options) => `
base_dir = ${folder}/run
state_dir = ${folder}/state
log_path = ${folder}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = ${user}
default_internal_group = ${group}
default_login_user = ${user}
default_process_limit = 1000
default_client_limit = 5000
first_valid_uid = 1
ssl_cert = <${folder}/certificate.pem
ssl_key = <${folder}/key.pem
auth_mechanisms = plain ${introspectionUrl ? 'oauthbearer xoauth2' : ''}
auth_failure_delay = 0
mail_location = maildir:~/mail
mail_fsync = never
mailbox_idle_check_interval = 1s
passdb {
  driver = static
  mechanisms = plain
  args = password=${PASSWORD}
}
${introspectionUrl ? `passdb {\n driver = oauth2\n mechanisms = oauthbearer xoauth2\n args = ${folder}/oauth2.conf\n}` : ''}
userdb {
  driver = static
  args = uid=${user} gid=${group} home=${folder}/home/%u
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  service_count = 0
  inet_listener imap {
    port = ${ports[0]}
  }
  inet_listener imaps {
    port = ${ports[1]}
  }
}
`;

const answers = (port: number) =>
  new Promise<boolean>((resolve) => {
    const socket = connect(port, '127.0.0.1').on('error', () => resolve(false));
    socket.once('data', () => resolve(Boolean(socket.destroy())));
  });

/** A Dovecot with its own settings and mail, on loopback, and with no rights but those of a plain user. */
export async function startDovecot(options: Options = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'buckslip-dovecot-'));
  const [port, tlsPort, owner] = [await freePort(), await freePort(), account()];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out certificate.pem';
  const names = '-subj /CN=imap.example.com -addext subjectAltName=IP:127.0.0.1';
  await promisify(execFile)('openssl', `${request} ${names}`.split(' '), { cwd: folder });
  await Promise.all([chmod(folder, 0o777), chmod(join(folder, 'key.pem'), 0o644)]);
  await writeFile(join(folder, 'dovecot.conf'), configuration(folder, [port, tlsPort], owner, options));
  const oauth2 = [
    `introspection_url = ${options.introspectionUrl}`,
    'introspection_mode = post',
    'username_attribute = user',
  ];
  await writeFile(join(folder, 'oauth2.conf'), `${oauth2.join('\n')}\n`);

  const { uid, gid } = owner;
  const child = spawn(DOVECOT, ['-F', '-c', join(folder, 'dovecot.conf')], {
    uid,
    gid,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(child, 'exit');
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  async function stop(): Promise<void> {
    child.kill();
    await ended;
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  await eventually('Dovecot is ready', async () => child.exitCode !== null || answers(port));
  if (child.exitCode !== null) {
    await stop();
    throw new Error(`Dovecot did not start: ${said}`);
  }

  /** Works in a user's INBOX, as their own mail program would. */
  async function as<T>(user: string, work: (client: ImapFlow) => Promise<T>, mailbox = 'INBOX'): Promise<T> {
    const client = new ImapFlow({
      host: '127.0.0.1',
      port,
      doSTARTTLS: false,
      auth: { user, pass: PASSWORD },
      logger: false,
    });
    await client.connect();
    try {
      await client.mailboxOpen(mailbox);
      return await work(client);
    } finally {
      await client.logout();
    }
  }

  const maildirOf = (user: string) => join(folder, 'home', user, 'mail');
  let serial = 0;
  /** Fills a Maildir before its first use, far quicker than APPEND could. */
  async function fill(user: string, messages: Iterable<string>): Promise<void> {
    const maildir = maildirOf(user);
    for (const place of ['..', '', 'cur', 'new', 'tmp']) await mkdir(join(maildir, place), { recursive: true });
    for (const place of ['../..', '..', '', 'cur', 'new', 'tmp']) await chmod(join(maildir, place), 0o777);
    for (const raw of messages) await writeFile(join(maildir, 'new', `${1e9 + serial++}.test`), raw, { mode: 0o644 });
  }

  const ca = await readFile(join(folder, 'certificate.pem'), 'utf8');
  return { port, tlsPort, ca, as, fill, maildirOf, stop, log: () => readFile(join(folder, 'log'), 'utf8') };
}

export type Dovecot = Awaited<ReturnType<typeof startDovecot>>;
