import { Parser } from 'htmlparser2';

/** The whole text that a person sees in an HTML body, quotes included. */
export function htmlToPlain(html: string): string {
  let text = '';
  let unseen = 0;
  const isUnseen = (name: string) => /^(?:head|style|script|s|del|strike)$/.test(name);
  new Parser({
    onopentag(name) {
      if (isUnseen(name)) unseen++;
      if (/^(?:br|p|div|tr|li|blockquote|hr)$/.test(name)) text += '\n';
    },
    onclosetag(name) {
      if (isUnseen(name)) unseen--;
    },
    ontext(data) {
      if (unseen === 0) text += data.replace(/\s+/g, ' ');
    },
  }).end(html);
  return text.trim();
}
