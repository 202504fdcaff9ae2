import { Command, type HelpConfiguration } from 'commander';
import { ApiFailure, type Api } from './api.ts';
import { connect } from './connect.ts';
import { readEnvironment } from './environment.ts';
import { localSite } from './local-site.ts';
import { print, printJson } from './terminal.ts';

export interface ClientOptions {
  url?: string;
  json?: boolean;
}

/** What a command has to say, for programs and for people. */
export interface Output {
  value: unknown;
  lines: string[];
}

export const clientCommand = (name: string): Command =>
  new Command(name)
    .option('--url <url>', "the server's address (default: BUCKSLIP_URL, or the server on this machine)")
    .option('--json', 'print JSON');

/** For the help of a subcommand that honours only these of its parent's options. */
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

/** For what needs the server's own token: the one in the data folder is never sent to the public address. */
export const withOwnServer: typeof withApi = async (options, run) =>
  withApi({ ...options, url: options.url ?? localSite(await readEnvironment()).url }, run);
