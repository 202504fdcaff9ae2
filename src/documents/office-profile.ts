// Keeps LibreOffice from the network and from the server's files, as far as its own settings can.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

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
