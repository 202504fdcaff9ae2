import type { Command } from 'commander';
import { fault, type Diagnosis } from '../../operations/diagnosis.ts';
import { ApiFailure, type Api } from '../client/api.ts';
import { clientCommand, type ClientOptions } from '../client/command.ts';
import { connect } from '../client/connect.ts';
import { readEnvironment } from '../client/environment.ts';
import { Failure } from '../client/failure.ts';
import { localSite } from '../client/local-site.ts';
import { columns, print, printJson, warn } from '../client/terminal.ts';

interface Options extends ClientOptions {
  mail?: string;
  wait: string;
}

async function examine({ url, mail, wait }: Options): Promise<Diagnosis[]> {
  if (!(Number(wait) > 0)) throw new Failure('--wait must be a number of minutes.');
  let api: Api;
  let findings: Diagnosis[];
  try {
    const environment = await readEnvironment();
    api = await connect(environment, url ?? localSite(environment).url);
    ({ findings } = await api.post<{ findings: Diagnosis[] }>('/doctor', {}));
  } catch (error) {
    if (url || error instanceof ApiFailure || !(error instanceof Failure)) throw error;
    const { examineStopped } = await import('./doctor/stopped.ts');
    const stopped = await examineStopped();
    // A faulty .env is the reason for both.
    const detail = error.lines.join(' ');
    return stopped.some((found) => found.detail === detail) ? stopped : [...stopped, fault('server', detail)];
  }
  if (!mail) return findings;
  const { roundTrip } = await import('./doctor/round-trip.ts');
  return [...findings, ...(await roundTrip(api, mail, Number(wait) * 60_000, (news) => warn([news])))];
}

export const doctorCommand = (): Command =>
  clientCommand('doctor')
    .description('check the settings, database, transports and sources')
    .option('--mail <address>', 'also send a real request to this address, and wait for its reply')
    .option('--wait <minutes>', 'how long to wait for that', '10')
    .action(async (options: Options) => {
      const findings = await examine(options);
      if (options.json) printJson({ findings });
      else print(columns(findings.map(({ level, subject, detail }) => [level, subject, detail])));
      if (findings.some(({ level }) => level === 'fault')) process.exitCode = 1;
    });
