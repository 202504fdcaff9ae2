import { REPLY_MARKER } from '../../../model/letter.ts';
import { MAX_OWN_WORDS, type OwnWords } from '../../../model/message.ts';
import { htmlToPlain } from './visible.ts';

/** What the sender typed above the quote. */
export function ownWords(
  body: { text: string | null; html: string | null },
  sender: { name: string | null; address: string | null },
): OwnWords {
  const lines = (body.text || htmlToPlain(body.html ?? '')).split('\n').map((line) => line.trim());
  const end = lines.findIndex(
    (line) => line.includes(REPLY_MARKER) || line === sender.name || /^(?:>|--|__|On .*\d|On .*:$|From:)/.test(line),
  );
  const text = (end < 0 ? lines : lines.slice(0, end)).join('\n').trim();
  const doubt = text.length > MAX_OWN_WORDS ? 'The reply is too long to be read in full.' : null;
  return { text: text.slice(0, MAX_OWN_WORDS), margin: '', doubt };
}
