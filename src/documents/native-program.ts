// Runs programs that read strangers' files in Linux namespaces, with no network and none of the server's files.
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../model/problem.ts';
import { findProgram, runProgram, type ProgramOptions, type ProgramResult } from '../runtime/program.ts';

/** The system paths that the programs need. The rest of /usr is hidden, since many containers keep their data there. */
const SYSTEM_PATHS = [
  '/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/share /usr/local/share/fonts',
  '/etc/alternatives /etc/fonts /etc/ld.so.cache /etc/libreoffice /etc/localtime /etc/papersize /etc/passwd',
  '/var/cache/fontconfig /var/lib/libreoffice /dev/null /dev/urandom',
].flatMap((paths) => paths.split(' '));

/**
 * Takes paths, `--` and a command, and runs the command in a new root that holds only those paths and the working
 * folder. A remount keeps flags such as nosuid, which a new namespace may not drop.
 */
const IN_NEW_ROOT = `set -e
root="$PWD/root"
mkdir "$root"
mount -t tmpfs tmpfs "$root"
mkdir "$root/tmp" "$root/proc"
mount -t proc proc "$root/proc"
while [ "$1" != -- ]; do
  if [ -d "$1" ]; then mkdir -p "$root$1"; elif [ -e "$1" ]; then mkdir -p "$root\${1%/*}"; : >"$root$1"; fi
  if [ -e "$1" ]; then mount --rbind "$1" "$root$1"; mount -o remount,bind,ro "$root$1"; fi
  shift
done
mkdir -p "$root$PWD"
mount --bind "$PWD" "$root$PWD"
exec unshare --root="$root" --wd="$PWD" "$@"`;

const NAMESPACES = ['--map-root-user', '--mount', '--net', '--ipc', '--pid', '--fork', '--kill-child'];
const PROBE_MS = 60_000;

export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'buckslip-convert-')));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
}

interface Run extends Pick<ProgramOptions, 'limitMs' | 'environment'> {
  /** The only folder that the program may write to. */
  folder: string;
  /** A command that runs the program, such as `nice`. */
  prefix?: string[];
}

/** LibreOffice or Tesseract, which need not be installed. */
export class NativeProgram {
  readonly #name: string;
  readonly #named: string | undefined;
  readonly #closing = new AbortController();
  #confinementWorks: boolean | undefined;

  /** `named` is the path that the operator gave. Without it, `name` is looked for on the PATH. */
  constructor(name: string, named: string | undefined) {
    this.#name = name;
    this.#named = named;
  }

  async isInstalled(): Promise<boolean> {
    return (await this.#find()) !== undefined;
  }

  /** Tries confinement once. An attempt that was interrupted proves nothing, so it must not switch confinement off. */
  async isConfined(): Promise<boolean> {
    if (!(await this.isInstalled())) return false;
    this.#confinementWorks ??= await inTemporaryFolder(async (folder) => {
      const attempt = await this.#run(['--version'], { folder, limitMs: PROBE_MS }, true).catch(
        (error: NodeJS.ErrnoException) => {
          if (error.code !== 'ENOENT') throw error;
        },
      );
      return attempt?.code === null ? undefined : attempt?.code === 0;
    });
    return this.#confinementWorks ?? true;
  }

  /** It cannot be confined here. Only the operator can accept that risk, by naming the program. */
  async isBlocked(): Promise<boolean> {
    return this.#named === undefined && (await this.isInstalled()) && !(await this.isConfined());
  }

  /** Runs it, confined where the machine allows that. */
  async run(args: string[], run: Run): Promise<ProgramResult> {
    const result = await this.#run(args, run, await this.isConfined());
    if (this.#closing.signal.aborted) throw new Refusal('overloaded', 'The server is stopping. Try again shortly.');
    return result;
  }

  /** Ends the runs that are under way. */
  stop(): void {
    this.#closing.abort();
  }

  #find(): Promise<string | undefined> {
    return findProgram(this.#named ?? this.#name);
  }

  async #run(args: string[], { folder, limitMs, environment, prefix = [] }: Run, confine: boolean) {
    const program = await realpath((await this.#find()) ?? this.#name);
    // LibreOffice may be installed anywhere, as in /opt/libreoffice/program/soffice.
    const installation = basename(dirname(program)) === 'program' ? [dirname(dirname(program))] : [];
    const paths = [...SYSTEM_PATHS, ...installation];
    const confinement = confine ? ['unshare', ...NAMESPACES, 'sh', '-c', IN_NEW_ROOT, 'sh', ...paths, '--'] : [];
    const [command = '', ...rest] = [...prefix, ...confinement, program, ...args];
    return runProgram(command, rest, {
      cwd: folder,
      environment: { HOME: folder, TMPDIR: folder, LANG: 'C.UTF-8', ...environment },
      limitMs,
      signal: this.#closing.signal,
    });
  }
}
