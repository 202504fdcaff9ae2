import { writeFile } from 'node:fs/promises';
import { Command } from 'commander';
import type { Receipt } from '../../audit/receipt.ts';
import { messageOf } from '../../model/problem.ts';
import { path } from '../client/api.ts';
import { clientCommand, inheriting, show, withApi, type ClientOptions } from '../client/command.ts';
import { Failure } from '../client/failure.ts';

const receipt = (item: string, { output, ...options }: ClientOptions & { output?: string }) =>
  withApi(options, async (api) => {
    const signed = await api.get<{ receipt: Receipt }>(path`/items/${item}/receipt`);
    const { itemId, withheld } = signed.receipt;
    const file = output ?? `${itemId}.receipt.json`;
    // JSON.stringify wrote the signed bytes, so it gives the same again.
    await writeFile(file, `${JSON.stringify(signed)}\n`, { flag: 'wx', mode: 0o600 }).catch(
      (error: NodeJS.ErrnoException) => {
        throw new Failure(`Cannot write ${file}: ${error.code === 'EEXIST' ? 'it exists already' : messageOf(error)}.`);
      },
    );
    const gaps = Object.entries(withheld).map(([hash, reason]) => `Left out: ${hash}. ${reason}`);
    return { value: { file, withheld }, lines: [`Wrote ${file}.`, ...gaps] };
  });

const verifyCommand = () =>
  new Command('verify')
    .description('check a receipt with no server, and print who decided what')
    .argument('<file>', 'the receipt')
    .requiredOption('--key <file>', 'the public key from "buckslip audit key", got by a way that you trust')
    .option('--extract <folder>', 'write its texts, attachments and mail into this new folder')
    .showHelpAfterError(
      'For example: buckslip audit key > buckslip.pem; buckslip receipt verify FILE --key buckslip.pem',
    )
    .configureHelp(inheriting('--json'))
    .action(async (file: string, options: { key: string; extract?: string }, command: Command) => {
      const { verifyReceiptFile } = await import('./receipt-verify.ts');
      show(command.optsWithGlobals<ClientOptions>(), await verifyReceiptFile(file, options));
    });

export const receiptCommand = () =>
  clientCommand('receipt')
    .description('write a signed record of what was decided about an item, or verify one')
    .argument('<item>', "the item's id")
    .option('-o, --output <file>', 'where to write it (default: ITEM.receipt.json)')
    .action(receipt)
    .addCommand(verifyCommand());
