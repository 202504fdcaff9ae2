import { path } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';

const erase = (item: string, { reason, ...options }: ClientOptions & { reason: string }) =>
  withApi(options, async (api) => ({
    value: await api.post(path`/items/${item}/erase`, { reason }),
    lines: [`Erased ${item}. Who did what, and when, stays in its audit trail.`],
  }));

export const eraseCommand = () =>
  clientCommand('erase')
    .description('erase all that an item says or ever said; this cannot be undone')
    .argument('<item>', "the item's id")
    .requiredOption('--reason <text>', 'why; it stays in the audit trail for good')
    .action(erase);
