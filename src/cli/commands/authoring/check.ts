import { Command } from 'commander';
import { show } from '../../client/command.ts';
import type { CheckOptions } from './check-files.ts';

const checkCommand = () =>
  new Command('check')
    .description('check action tables and prove their rules, with no server')
    .argument('<file...>', 'a table in JSON; comments and trailing commas are fine')
    .option('--strict', 'fail on warnings too')
    .option('--json', 'print JSON')
    .action(async (files: string[], options: CheckOptions) => {
      const { checkFiles } = await import('./check-files.ts');
      const output = await checkFiles(files, options);
      show(options, output);
      if (!output.value.ok) process.exitCode = 1;
    });

const initCommand = () =>
  new Command('init')
    .description('write a starter table, its script, its scenarios and what an editor needs to complete them')
    .argument('[name]', "the table's name", 'approvals')
    .action(async (name: string) => {
      const { writeStarter } = await import('./init-files.ts');
      await writeStarter(name);
    });

export const checkCommands = (): Command[] => [initCommand(), checkCommand()];
