import { Command } from 'commander';
import type { BackupFlags } from './backup/run.ts';

const backupCommand = () =>
  new Command('backup')
    .description('write the whole database to one file, whether or not the server is running')
    .argument('<file>', 'where to, or - for standard output')
    .option('--check', 'write nothing: read the file through, and say whether it is whole')
    .option('--force', 'replace the file if it exists')
    .option('--url <url>', "fetch it from the server at this address, with that server's own token")
    .option('--json', 'print JSON')
    .action(async (file: string, flags: BackupFlags) => {
      const { runBackup, runCheck } = await import('./backup/run.ts');
      await (flags.check ? runCheck : runBackup)(file, flags);
    });

const restoreCommand = () =>
  new Command('restore')
    .description('load a backup into an empty database or data folder')
    .argument('<file>', 'the backup, or - for standard input')
    .option('--json', 'print JSON')
    .action(async (file: string, flags: BackupFlags) => (await import('./backup/run.ts')).runRestore(file, flags));

export const backupCommands = (): Command[] => [backupCommand(), restoreCommand()];
