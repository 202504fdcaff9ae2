import { Option, type Command } from 'commander';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import type { ExportFlags } from './archive/export.ts';
import type { ImportFlags } from './archive/import.ts';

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
      withApi(options, async (api) => (await import('./archive/import.ts')).runImport(api, folder, paths, options)),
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
      withApi(options, async (api) => (await import('./archive/export.ts')).runExport(api, folder, options)),
    );

export const archiveCommands = (): Command[] => [importCommand(), exportCommand()];
