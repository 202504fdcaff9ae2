import { Paperclip } from 'lucide-react';
import { Fragment } from 'react';
import type { ResponseOf } from '../../api/call.ts';
import { revealInvisible } from '../../items/plain-text.tsx';

export type Snippet = NonNullable<ResponseOf<'GET /items'>['items'][number]['snippets']>[number];

const MAX_BEFORE = 24;

export function Marked({ snippet: { text, marks } }: { snippet: Pick<Snippet, 'text' | 'marks'> }) {
  return (
    <bdi>
      {marks.map(({ start, end }, index) => (
        <Fragment key={start}>
          {revealInvisible(text.slice(marks[index - 1]?.end ?? 0, start))}
          <mark>{revealInvisible(text.slice(start, end))}</mark>
        </Fragment>
      ))}
      {revealInvisible(text.slice(marks.at(-1)?.end ?? 0))}
    </bdi>
  );
}

/** A narrow pane shows only the start of a snippet, so the text before the first match is shortened. */
function trimBeforeMark({ text, marks }: Snippet) {
  const first = marks[0]?.start ?? 0;
  if (first <= MAX_BEFORE) return { text, marks };
  const prefix = `…${text.slice(first - MAX_BEFORE, first).replace(/^\S*\s|^\p{Cs}/u, '')}`;
  const shift = prefix.length - first;
  return {
    text: prefix + text.slice(first),
    marks: marks.map(({ start, end }) => ({ start: start + shift, end: end + shift })),
  };
}

/** One search hit. `place` is the label of the field that it is from. */
export function Hit({ snippet, place }: { snippet: Snippet; place?: string }) {
  const filename = snippet.attachment?.filename;
  return (
    <div className="hit small muted">
      {filename === undefined ? (
        place && <bdi className="hit-place">{place}: </bdi>
      ) : (
        <span className="hit-place">
          <Paperclip size={12} role="img" aria-label="In the attachment" />{' '}
          {filename !== snippet.text && (
            <>
              <bdi className="truncate">{revealInvisible(filename)}</bdi>:{' '}
            </>
          )}
        </span>
      )}
      <Marked snippet={trimBeforeMark(snippet)} />
    </div>
  );
}
