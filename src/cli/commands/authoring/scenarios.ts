import { Command, Option } from 'commander';
import { printJson } from '../../client/terminal.ts';
import type { TestOptions } from './scenario-run.ts';

async function test(paths: string[], { schema, ...options }: TestOptions & { schema?: boolean }): Promise<void> {
  if (schema) return printJson((await import('../../../authoring/scenarios/format.ts')).ScenarioFileSchema);
  const { testPaths } = await import('./scenario-run.ts');
  if (!(await testPaths(paths.length ? paths : ['.'], options))) process.exitCode = 1;
}

export const scenariosCommands = (): Command[] => [
  new Command('test')
    .description('play the scenarios in NAME.test.json against the table NAME.json, with no server')
    .argument('[path...]', 'a table, a scenario file, or a folder to search (default: this one)')
    .addOption(new Option('--cover', 'also fail if a row fires in no scenario').conflicts('only'))
    .option('--only <text>', 'play only the scenarios with this in their name')
    .option('--json', 'print JSON')
    .option('--schema', 'print the JSON Schema of a scenario file, for editors')
    .action(test),
];
