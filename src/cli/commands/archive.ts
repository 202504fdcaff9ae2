// The commands that move data in and out: backup and restore, import and export. Their work is in the -run files.
import { Command, Option } from 'commander';
import { clientCommand, withApi, type ClientOptions } from '../command.ts';
import type { ExportFlags, ImportFlags } from './archive-run.ts';
import type { BackupFlags } from './backup-run.ts';

const backupCommand = () =>
  new Command('backup')
    .description('write the whole database to one file, whether or not the server is running')
    .argument('<file>', 'where to, or - for standard output')
    .option('--check', 'write nothing: read the file through, and say whether it is whole')
    .option('--force', 'replace the file if it exists')
    .option('--url <url>', "fetch it from the server at this address, with that server's own token")
    .option('--json', 'print JSON')
    .action(async (file: string, flags: BackupFlags) => {
      const { runBackup, runCheck } = await import('./backup-run.ts');
      await (flags.check ? runCheck : runBackup)(file, flags);
    });

const restoreCommand = () =>
  new Command('restore')
    .description('load a backup into an empty database or data folder')
    .argument('<file>', 'the backup, or - for standard input')
    .option('--json', 'print JSON')
    .action(async (file: string, flags: BackupFlags) => (await import('./backup-run.ts')).runRestore(file, flags));

export const backupCommands = (): Command[] => [backupCommand(), restoreCommand()];

const IMPORT_HELP = `
It reads mbox, Maildir, .eml and .msg as mail, and makes an item of any other file.
It is safe to stop and to repeat: what the folder has ever had is not imported again.`;

const importCommand = () =>
  clientCommand('import')
    .description('import mail and documents to a folder that you manage')
    .argument('<folder>', "the folder's name")
    .argument('<paths...>', 'files, and directories with all that is in them')
    .option('--fields <csv>', 'a row of fields for each file, with its path in the column "file"')
    .addOption(new Option('--dates <order>', 'how the CSV writes a date such as 01/02/2027').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal <mark>', 'how it writes a number such as 1,234').choices(['point', 'comma']))
    .option('--send-mail', 'send the mail and webhooks that the table makes for each new item')
    .addHelpText('after', IMPORT_HELP)
    .action((folder: string, paths: string[], options: ImportFlags & ClientOptions) =>
      withApi(options, async (api) => (await import('./archive-run.ts')).runImport(api, folder, paths, options)),
    );

const exportCommand = () =>
  clientCommand('export')
    .description('export the items that you may read, with their threads, as mail')
    .argument('[folder]', 'only those in this folder')
    .addOption(new Option('--mbox <file>', 'write a new mbox file').conflicts('maildir'))
    .option('--maildir <directory>', 'write a new Maildir')
    .option('--state <state>', 'only those in this state')
    .option('--open', 'only those that are not in a final state')
    .option('--since <date>', 'only those made since then')
    .option('--until <date>', 'only those made until then')
    .option('--search <query>', 'only those that this search finds')
    .action((folder: string | undefined, options: ExportFlags & ClientOptions) =>
      withApi(options, async (api) => (await import('./archive-run.ts')).runExport(api, folder, options)),
    );

export const archiveCommands = (): Command[] => [importCommand(), exportCommand()];
