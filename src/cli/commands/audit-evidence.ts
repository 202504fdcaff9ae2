import { Command } from 'commander';
import type { AuditProblem, Verification } from '../../audit/verify.ts';
import { ADMINISTRATION_CHAIN, type Checkpoint } from '../../model/audit.ts';
import { inheriting, withApi, type ClientOptions } from '../client/command.ts';
import { readText } from '../client/files.ts';

const subcommand = (name: string) => new Command(name).configureHelp(inheriting('--url', '--json'));
const clientOptions = (command: Command) => command.optsWithGlobals<ClientOptions>();

function problemLine({ seq, chain, position, checkpoint, message }: AuditProblem): string {
  const owner = chain === ADMINISTRATION_CHAIN ? 'administration' : chain && `item ${chain}`;
  const place = [
    seq !== undefined && `seq ${seq}`,
    owner,
    position && `entry ${position}`,
    checkpoint && `checkpoint ${checkpoint}`,
  ];
  return `  ${place.filter(Boolean).join(', ') || 'store'}: ${message}`;
}

function verdictLines({ ok, entries, checkpoints, sealedThrough, problems, warnings }: Verification): string[] {
  const extent = `${entries} entries, and ${checkpoints} checkpoints through seq ${sealedThrough}`;
  return [
    ok ? `The audit trail is intact: ${extent}.` : `The audit trail is NOT intact (${extent}). Earliest first:`,
    ...problems.map(problemLine),
    ...(warnings.length ? ['Warnings:', ...warnings.map(problemLine)] : []),
  ];
}

export const verifyCommand = () =>
  subcommand('verify')
    .description('check the whole trail, and name the first entry that was changed, removed or reordered')
    .option('--checkpoint <file>', 'one exported earlier: it shows a trail that was cut off, or sealed again')
    .action(({ checkpoint: file }: { checkpoint?: string }, command: Command) =>
      withApi(clientOptions(command), async (api) => {
        const checkpoint = file === undefined ? undefined : await readText(file);
        const verification = await api.get<Verification>('/audit/verify', { checkpoint });
        if (!verification.ok) process.exitCode = 1;
        return { value: verification, lines: verdictLines(verification) };
      }),
    );

export const checkpointCommand = () =>
  subcommand('checkpoint')
    .description('print a signed checkpoint over all entries so far, to keep somewhere else')
    .action((_options, command: Command) =>
      withApi(clientOptions(command), async (api) => {
        const checkpoint = await api.get<Checkpoint>('/audit/checkpoint');
        return { value: checkpoint, lines: [JSON.stringify(checkpoint)] };
      }),
    );

export const keyCommand = () =>
  subcommand('key')
    .description('print the public key that checks checkpoints and receipts')
    .action((_options, command: Command) =>
      withApi(clientOptions(command), async (api) => {
        const key = await api.get<{ publicKey: string }>('/audit/key');
        return { value: key, lines: key.publicKey.trim().split('\n') };
      }),
    );
