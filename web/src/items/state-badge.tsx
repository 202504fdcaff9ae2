import { Badge, type Tone } from '../ui/feedback.tsx';
import type { Item } from './item.ts';

/** A table does not say which outcomes are good, so only unambiguous words get a colour. */
export function toneOf(word: string): Tone {
  if (/^(approved?|accept(ed)?|agreed?|granted|paid|done|resolved|completed?|published|yes)$/i.test(word))
    return 'good';
  return /^(reject(ed)?|declined?|deny|denied|refused?|failed|no)$/i.test(word) ? 'bad' : 'neutral';
}

export function StateBadge({ item: { state, open } }: { item: Pick<Item, 'state' | 'open'> }) {
  if (state === null) return null;
  return (
    <Badge tone={open ? 'info' : toneOf(state)}>
      <bdi className="truncate">{state}</bdi>
    </Badge>
  );
}
