import type { ItemView } from '../../api/views/items.ts';
import { path } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { attachmentsOf, fieldsOf, repeatable, withFieldOptions, type ContentOptions } from '../client/content.ts';
import { itemOutput } from '../client/item-lines.ts';
import { dryRun, dryRunOption, type DryRunOptions } from './authoring/dry-run.ts';

interface Options extends ClientOptions, DryRunOptions, ContentOptions {
  subject?: string;
  text?: string;
  quiet?: boolean;
}

const submit = (folder: string, options: Options) =>
  withApi(options, async (api) => {
    const { subject, text, quiet } = options;
    const body = { subject, text, fields: await fieldsOf(options), attachments: await attachmentsOf(options) };
    const route = path`/folders/${folder}/items`;
    if (options.dryRun) return dryRun(api, route, body);
    const item = await api.post<ItemView>(route, body);
    return quiet ? { value: item.id, lines: [item.id] } : itemOutput(item);
  });

export const submitCommand = () =>
  withFieldOptions(clientCommand('submit'))
    .description('submit an item to a folder')
    .argument('<folder>', "the folder's name")
    .option('--subject <text>', 'its subject')
    .option('--text <text>', 'its text')
    .option('--attach <file>', 'attach a file; may be repeated', repeatable)
    .option('-q, --quiet', "print only the item's id")
    .addOption(dryRunOption())
    .action(submit);
