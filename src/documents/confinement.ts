import { realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { runProgram, type Ending, type Run } from '../runtime/program.ts';

/** What LibreOffice needs of the system. Not all of /usr, where applications keep their data in many containers. */
const SYSTEM = [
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

/**
 * Runs LibreOffice in Linux namespaces, with no network and none of the server's files. No setting of its own does
 * that: its readers of RTF and SVG open any picture whose path they are given. It fails where namespaces are not allowed.
 */
export async function runConfined(program: string, words: string[], run: Run & { cwd: string }): Promise<Ending> {
  const real = await realpath(program);
  const installation = basename(dirname(real)) === 'program' ? [dirname(dirname(real))] : [];
  const namespaces = ['--map-root-user', '--mount', '--net', '--ipc', '--pid', '--fork', '--kill-child'];
  const script = ['sh', '-c', IN_NEW_ROOT, 'sh', ...SYSTEM, ...installation];
  return runProgram('unshare', [...namespaces, ...script, '--', real, ...words], run);
}
