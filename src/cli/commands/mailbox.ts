import { Command } from 'commander';
import { show, type ClientOptions } from '../client/command.ts';
import { readEnvironment } from '../client/environment.ts';
import { localSite } from '../client/local-site.ts';
import { columns } from '../client/terminal.ts';

async function mailbox(which: string | undefined, options: ClientOptions): Promise<void> {
  const { findMail, mailLines, readMailbox } = await import('../client/trial-mailbox.ts');
  const { dataDir } = localSite(await readEnvironment());
  if (which !== undefined) {
    const mail = await findMail(dataDir, which);
    return show(options, { value: mail, lines: mailLines(mail) });
  }
  const mails = await readMailbox(dataDir);
  const rows = mails.map(({ number, to, subject }) => [String(number), to.join(', '), subject]);
  const lines = rows.length ? columns([['MAIL', 'TO', 'SUBJECT'], ...rows]) : [`No mail has landed in ${dataDir}.`];
  show(options, { value: { mails }, lines });
}

export const mailboxCommand = () =>
  new Command('mailbox')
    .description('list the trial mailbox, or show one mail')
    .argument('[mail]', "a mail's number, or an address for the newest mail to it")
    .option('--json', 'print JSON')
    .action(mailbox);
