// Keeps LibreOffice from the network and from the server's files, by its own settings and by Linux namespaces.
import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runProgram, type ProgramResult, type ProgramOptions } from '../runtime/program.ts';

const SCRIPTING = 'Office.Common/Security/Scripting';

const SETTINGS: [path: string, name: string, value: number | boolean][] = [
  [SCRIPTING, 'DisableMacrosExecution', true],
  [SCRIPTING, 'MacroSecurityLevel', 3],
  // This disables OLE objects and DDE links, in the versions that know the setting.
  [SCRIPTING, 'DisableActiveContent', true],
  [SCRIPTING, 'BlockUntrustedRefererLinks', true],
  // Both values mean "never update links". Writer and Calc number the choices differently.
  ['Office.Writer/Content/Update', 'Link', 2],
  ['Office.Calc/Content/Update', 'Link', 1],
  ['Office.Common/Misc', 'UseLocking', false],
];

const property = (name: string, value: string | number | boolean): string =>
  `<prop oor:name="${name}"><value>${String(value).replaceAll('&', '&amp;')}</value></prop>`;
const node = (name: string, content: string): string => `<node oor:name="${name}" oor:op="replace">${content}</node>`;
const item = (path: string, content: string): string => `<item oor:path="/org.openoffice.${path}">${content}</item>`;

/**
 * The settings above are not enough: LibreOffice 7.4 still loads pictures and objects that a document links to. But it
 * opens URLs through a table of providers, so that is replaced by one with no network, and one folder of files.
 */
function providers(folder: string): string {
  const templates = {
    FileContentProvider: `"${pathToFileURL(folder).href}".*`,
    // LibreOffice does not start without this provider, which only expands variables in file URLs.
    ExpandContentProvider: 'vnd.sun.star.expand',
    TransientDocumentsContentProvider: 'vnd.sun.star.tdoc',
  };
  const nodes = Object.entries(templates).map(([service, template]) => {
    const properties = { ServiceName: `com.sun.star.ucb.${service}`, URLTemplate: template, Arguments: '' };
    const content = Object.entries(properties).map(([name, value]) => property(name, value));
    return node(service, content.join(''));
  });
  const table = node('Office', `<node oor:name="ProviderData">${nodes.join('')}</node>`);
  return item('ucb.Configuration/ContentProviders/Local/SecondaryKeys', table);
}

/** Writes a profile for reading an untrusted file in this folder, and returns the arguments that select it. */
export async function makeProfile(folder: string): Promise<string[]> {
  const profile = join(folder, 'profile');
  const items = [...SETTINGS.map(([path, name, value]) => item(path, property(name, value))), providers(folder)];
  await mkdir(join(profile, 'user'), { recursive: true });
  await writeFile(
    join(profile, 'user', 'registrymodifications.xcu'),
    `<oor:items xmlns:oor="http://openoffice.org/2001/registry">${items.join('')}</oor:items>`,
  );
  const url = pathToFileURL(profile).href;
  // It cannot reach the installed extensions, so it is told to look for them in the profile.
  return [`UserInstallation=${url}`, `BUNDLED_EXTENSIONS=${url}/bundled`, `UNO_SHARED_PACKAGES=${url}/shared`].map(
    (variable) => `-env:${variable}`,
  );
}

/** The system paths that LibreOffice needs. The rest of /usr is hidden, since many containers keep their data there. */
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

/**
 * Runs LibreOffice in Linux namespaces, with no network and none of the server's files. Its own settings are not
 * enough, because its RTF and SVG readers open any picture whose path they are given. This fails on a machine that does
 * not allow namespaces.
 */
export async function runConfined(
  program: string,
  args: string[],
  run: ProgramOptions & { cwd: string },
): Promise<ProgramResult> {
  const real = await realpath(program);
  const installation = basename(dirname(real)) === 'program' ? [dirname(dirname(real))] : [];
  const namespaces = ['--map-root-user', '--mount', '--net', '--ipc', '--pid', '--fork', '--kill-child'];
  const script = ['sh', '-c', IN_NEW_ROOT, 'sh', ...SYSTEM_PATHS, ...installation];
  return runProgram('unshare', [...namespaces, ...script, '--', real, ...args], run);
}
