import { REPLY_MARKER, type RequestLetter } from '../../../../model/letter.ts';

export function requestBody({ sheet, subject, explanation }: RequestLetter, replyTo: string) {
  const rows = sheet.fields.map(({ label, value }) => `${label}: ${JSON.stringify(value)}`);
  const parts = [explanation, sheet.note.text, sheet.subject, ...rows, sheet.text].filter(Boolean).join('\n');
  const text = `${REPLY_MARKER}\n\n${parts.replace(/^/gm, '| ')}\n\nReply with one of: ${sheet.choices.join(', ')}\n`;
  const escape = (raw: string) => raw.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const query = (choice: string) =>
    `subject=${encodeURIComponent(`Re: ${subject}`)}&body=${encodeURIComponent(choice)}`;
  const links = sheet.choices.map((one) => `<a href="${escape(`mailto:${replyTo}?${query(one)}`)}">${escape(one)}</a>`);
  return { text, html: `<pre>${escape(text)}</pre>${links.join(' ')}` };
}
