import { Command, Option } from 'commander';
import type { BacktestOptions } from './backtest-run.ts';

const forMbox = (flags: string, description: string) => new Option(flags, description).helpGroup('For an mbox:');

export const backtestCommands = (): Command[] => [
  new Command('backtest')
    .description("replay a folder's history, or an mbox, through a draft, and list what would end differently")
    .argument('<draft>', 'a table file')
    .option('--folder <name>', 'the folder whose history is replayed; for an mbox, whose table and settings are used')
    .addOption(new Option('--since <date>', 'only items created from then on').conflicts('mbox'))
    .addOption(new Option('--until <date>', 'only items created up to then').conflicts('mbox'))
    .option('--check', 'exit with 1 if an item would end differently, or its replay failed')
    .option('--url <url>', "the server's address (default: BUCKSLIP_URL, or the server on this machine)")
    .option('--json', 'print JSON Lines')
    .addOption(forMbox('--mbox <file>', 'replay this mail in place of the history'))
    .addOption(forMbox('--senders <trust>', 'how senders count').choices(['verified', 'unverified']))
    .addOption(forMbox('--against <table>', "a table file, or NAME[@VERSION], to compare with (default: the folder's)"))
    .addOption(
      forMbox('--people <file>', "the directory, as a JSON object of users by address (default: the server's)"),
    )
    .action(async (draft: string, options: BacktestOptions) => {
      const { backtest } = await import('./backtest-run.ts');
      await backtest(draft, options);
    }),
];
