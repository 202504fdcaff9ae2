import { normalAddress } from '../../model/address.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { readEnvironment } from '../client/environment.ts';
import { Failure } from '../client/failure.ts';
import { localSite, settingIn } from '../client/local-site.ts';
import { entryLines } from '../client/trail.ts';

const reply = (which: string, words: string[], options: ClientOptions) =>
  withApi(options, async (api) => {
    const environment = await readEnvironment();
    if (settingIn(environment, 'SMTP_URL')) throw new Failure('This site sends real mail. Reply from a mail program.');
    const { findMail, sendReply } = await import('../client/trial-mailbox.ts');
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
