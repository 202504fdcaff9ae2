import { senderOf, type Attachment } from '../../model/item.ts';
import { own } from '../../model/json.ts';
import type { Sheet } from '../../model/letter.ts';
import type { Terms } from '../../model/request.ts';
import { oneLine } from '../notice.ts';
import type { Turn } from '../turn.ts';
import { isCovered } from './terms.ts';

function submitterOf({ item, situation: { people } }: Turn): Sheet['submitter'] {
  const email = item.createdBy ?? senderOf(item);
  if (email === null) return null;
  // A display name is the sender's own claim, so only the directory's is shown.
  const name = (item.createdBy && people.user(email)?.name) || null;
  return { email, name, verified: item.createdBy !== null };
}

const fieldsOfFile = ({ filename, fields }: Attachment): Sheet['fields'] =>
  fields ? [{ name: 'attachments', label: `About ${oneLine(filename, 100)}`, value: fields }] : [];

/** What a request's mail shows: all that is covered, as it stands now. */
export function sheetOf(turn: Turn, terms: Terms): Sheet {
  const { item } = turn;
  const labels = turn.situation.table?.fieldLabels;
  const names = new Set([...(labels?.keys() ?? []), ...Object.keys(item.fields)]);
  const fields = [...names].flatMap((name) => {
    const value = own(item.fields, name);
    return value !== undefined && isCovered(terms, name) ? { name, label: labels?.get(name) ?? name, value } : [];
  });
  const covered = isCovered(terms, 'attachments') ? item.attachments : [];
  const files = [...covered, ...(terms.attachments ?? [])];
  return {
    subject: isCovered(terms, 'subject') ? item.subject : null,
    text: isCovered(terms, 'text') ? item.text : null,
    fields: [...fields, ...covered.flatMap(fieldsOfFile)],
    attachments: [...new Map(files.map((file) => [file.hash + file.filename, file])).values()],
    submitter: submitterOf(turn),
    note: { text: terms.text, html: terms.html },
    choices: terms.choices,
  };
}
