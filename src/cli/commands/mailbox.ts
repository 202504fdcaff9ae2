import { Command } from 'commander';
import { normalAddress } from '../../model/address.ts';
import { clientCommand, show, withApi, type ClientOptions } from '../command.ts';
import { localSite, readEnvironment, settingIn } from '../environment.ts';
import { columns, Failure } from '../terminal.ts';
import { entryLines } from '../trail.ts';

const reply = (which: string, words: string[], options: ClientOptions) =>
  withApi(options, async (api) => {
    const environment = await readEnvironment();
    if (settingIn(environment, 'SMTP_URL')) throw new Failure('This site sends real mail. Reply from a mail program.');
    const { findMail, sendReply } = await import('../trial.ts');
    const { dataDir, smtpUrl } = localSite(environment);
    const mail = await findMail(dataDir, which);
    const from = mail.to.find((address) => address === normalAddress(which)) ?? mail.to[0];
    const entry = await sendReply(api, smtpUrl, { mail, from, words: words.join(' ') });
    const heading = `Replied to "${mail.subject}" as ${from}, through ${smtpUrl}. The audit trail says:`;
    const isUnexplained = entry.result === 'recorded' && !entry.answer && !entry.reason;
    const remark = isUnexplained ? ["It counts as no answer, and is kept in the item's thread."] : [];
    return { value: entry, lines: [heading, ...entryLines(entry, { namesItem: true }), ...remark] };
  });

export const replyCommand = () =>
  clientCommand('reply')
    .description('reply over SMTP to a mail in the trial mailbox, as its recipient')
    .argument('<mail>', "a mail's number, or an address for the newest mail to it")
    .argument('<words...>', 'what to write, such as Approved')
    .action(reply);

async function mailbox(which: string | undefined, options: ClientOptions): Promise<void> {
  const { findMail, mailLines, readMailbox } = await import('../trial.ts');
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
