import { Command, type HelpConfiguration } from 'commander';
import { ApiFailure, connect, type Api } from './api.ts';
import { localSite, readEnvironment } from './environment.ts';
import { print, printJson } from './terminal.ts';

export interface ClientOptions {
  url?: string;
  json?: boolean;
}

/** A command's result: `value` is printed with --json, and `lines` without. */
export interface Output {
  value: unknown;
  lines: string[];
}

export const clientCommand = (name: string): Command =>
  new Command(name)
    .option('--url <url>', "the server's address (default: BUCKSLIP_URL, or the server on this machine)")
    .option('--json', 'print JSON');

/** Collects the values of an option that may be given several times. */
export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Makes the help of a subcommand list only these of its parent's options. */
export const inheriting = (...names: string[]): HelpConfiguration => ({
  showGlobalOptions: true,
  visibleGlobalOptions: ({ parent }) => parent?.options.filter(({ long = '' }) => names.includes(long)) ?? [],
});

export const show = ({ json }: ClientOptions, { value, lines }: Output): void =>
  json ? printJson(value) : print(lines);

/** Runs a command against the API, and prints what it gives. With --json, a refusal is printed as JSON too. */
export async function withApi(options: ClientOptions, run: (api: Api) => Promise<Output>): Promise<void> {
  try {
    show(options, await run(await connect(await readEnvironment(), options.url)));
  } catch (error) {
    if (options.json && error instanceof ApiFailure) printJson(error.problem);
    throw error;
  }
}

/** Calls the local address, since the token in the data folder is never sent to the public one. */
export const withOwnServer: typeof withApi = async (options, run) =>
  withApi({ ...options, url: options.url ?? localSite(await readEnvironment()).url }, run);
