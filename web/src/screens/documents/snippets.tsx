import { Paperclip } from 'lucide-react';
import { Fragment } from 'react';
import type { Answer } from '../../api/call.ts';
import { undisguised } from '../../items/plain-text.tsx';

export type Snippet = NonNullable<Answer<'GET /items'>['items'][number]['snippets']>[number];

export function Marked({ snippet: { text, marks } }: { snippet: Pick<Snippet, 'text' | 'marks'> }) {
  return (
    <bdi>
      {marks.map(({ start, end }, index) => (
        <Fragment key={start}>
          {undisguised(text.slice(marks[index - 1]?.end ?? 0, start))}
          <mark>{undisguised(text.slice(start, end))}</mark>
        </Fragment>
      ))}
      {undisguised(text.slice(marks.at(-1)?.end ?? 0))}
    </bdi>
  );
}

/** `place`: the label of the field that it is from. */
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
              <bdi>{undisguised(filename)}</bdi>:{' '}
            </>
          )}
        </span>
      )}
      <Marked snippet={snippet} />
    </div>
  );
}
