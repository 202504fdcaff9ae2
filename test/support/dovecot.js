// Plain JavaScript, since a benchmark uses it too.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { ImapFlow } from 'imapflow';

const DOVECOT = '/usr/sbin/dovecot';
export const PASSWORD = 'correct-horse';

export const whyNoDovecot = () => (existsSync('/usr/lib/dovecot/imap') ? undefined : 'Dovecot is not installed');

/** Dovecot will not keep mail as root, so there it runs as nobody. */
function account() {
  const who = process.getuid?.() === 0 ? ['nobody'] : [];
  const [user, group, uid, gid] = ['-un', '-gn', '-u', '-g'].map((flag) =>
    String(execFileSync('id', [flag, ...who])).trim(),
  );
  return { user, group, uid: Number(uid), gid: Number(gid) };
}

/** Any user may sign in with PASSWORD. */
const configuration = (folder, { user, group }, { port, tlsPort, introspectionUrl }) => `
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
mailbox_idle_check_interval = 5s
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
    port = ${port}
  }
  inet_listener imaps {
    port = ${tlsPort}
  }
}
`;

const answers = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1').on('error', () => resolve(false));
    socket.once('data', () => resolve(Boolean(socket.destroy())));
  });

/**
 * A Dovecot with its own settings and mail, on loopback, and with no rights but those of a plain user.
 * It is given `port` and `tlsPort`, and maybe `introspectionUrl`, where it asks whose an OAuth2 token is.
 */
export async function startDovecot(options) {
  const folder = await mkdtemp(join(tmpdir(), 'buckslip-dovecot-'));
  const { port, tlsPort } = options;
  const owner = account();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out certificate.pem';
  const names = '-subj /CN=imap.example.com -addext subjectAltName=IP:127.0.0.1';
  await promisify(execFile)('openssl', `${request} ${names}`.split(' '), { cwd: folder });
  await Promise.all([chmod(folder, 0o777), chmod(join(folder, 'key.pem'), 0o644)]);
  await writeFile(join(folder, 'dovecot.conf'), configuration(folder, owner, options));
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
  async function stop() {
    child.kill();
    await ended;
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  while (child.exitCode === null && !(await answers(port))) await sleep(20);
  if (child.exitCode !== null) {
    await stop();
    throw new Error(`Dovecot did not start: ${said}`);
  }

  /** Works in a user's INBOX, as their own mail program would. */
  async function as(user, work, mailbox = 'INBOX') {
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

  const maildirOf = (user) => join(folder, 'home', user, 'mail');
  let serial = 0;
  /** Fills a Maildir before its first use, far quicker than APPEND could. */
  async function fill(user, messages) {
    const maildir = maildirOf(user);
    for (const place of ['..', '', 'cur', 'new', 'tmp']) await mkdir(join(maildir, place), { recursive: true });
    for (const place of ['../..', '..', '', 'cur', 'new', 'tmp']) await chmod(join(maildir, place), 0o777);
    for (const raw of messages) await writeFile(join(maildir, 'new', `${1e9 + serial++}.test`), raw, { mode: 0o644 });
  }

  const ca = await readFile(join(folder, 'certificate.pem'), 'utf8');
  return { port, tlsPort, ca, as, fill, maildirOf, stop };
}
