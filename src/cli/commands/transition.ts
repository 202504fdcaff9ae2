import type { ItemView } from '../../api/views/items.ts';
import { path } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { fieldsOf, withFieldOptions, type ContentOptions } from '../client/content.ts';
import { itemOutput } from '../client/item-lines.ts';
import { dryRun, dryRunOption, type DryRunOptions } from './authoring/dry-run.ts';

interface Options extends ClientOptions, DryRunOptions, ContentOptions {
  comment?: string;
}

const transition = (id: string, name: string, options: Options) =>
  withApi(options, async (api) => {
    const body = { name, comment: options.comment, fields: await fieldsOf(options) };
    const route = path`/items/${id}/transitions`;
    return options.dryRun ? dryRun(api, route, body) : itemOutput(await api.post<ItemView>(route, body));
  });

export const transitionCommand = () =>
  withFieldOptions(clientCommand('transition'))
    .alias('move')
    .description("fire a row of an item's table, such as Withdraw")
    .argument('<item>', "the item's id")
    .argument('<row>', "the row's name")
    .option('--comment <text>', 'a comment for the audit trail')
    .addOption(dryRunOption())
    .action(transition);
