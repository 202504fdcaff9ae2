import { useState } from 'react';
import { useWrite } from '../../../api/hooks.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { ErrorNote, Loaded, Note, Spinner } from '../../../ui/feedback.tsx';
import { counted } from '../../../ui/format.tsx';
import { toast } from '../../../ui/toast.tsx';
import { useDesigner } from '../context.ts';
import { tableIn, toneOf, useProblems } from '../draft/problems.ts';
import { ProblemLines } from '../problem-list.tsx';
import { Diff, NO_TABLE, useDiff } from './diff.tsx';

/** Publishes over the version whose diff is shown. The server refuses if there is a later one. */
export function Publish({ onClose }: { onClose(this: void): void }) {
  const { name, latest, folders, draft, history } = useDesigner();
  const { text, base } = draft;
  const over = latest?.version ?? 0;
  const table = tableIn(text);
  const { problems, error, isChecked } = useProblems(text);
  const diff = useDiff(latest ? `${name}@${over}` : NO_TABLE, table);
  const publishing = useWrite('PUT /workflows/:name');
  const [accepted, setAccepted] = useState(base.version);
  const isOutdated = over > base.version;
  const hasErrors = toneOf(problems) === 'bad';
  // A failed diff does not block publishing, since a table may be too large to compare.
  const isReady = isChecked && !hasErrors && !diff.isPending && (!isOutdated || accepted === over);

  function onSuccess({ version }: { version: number }): void {
    history.rebase({ version, text });
    toast(
      version === over
        ? `Version ${version} is this very table, so no new one was made.`
        : `Version ${version} of ${name} is published.`,
    );
    onClose();
  }

  return (
    <Dialog wide title={`Publish ${name}`} onClose={onClose}>
      <p>
        {folders.length
          ? `New items in ${folders.join(', ')} will follow it at once.`
          : 'No folder uses this table yet. An administrator can give it one under Folders.'}
        {latest && ' Open items stay on their version until they are migrated.'}
      </p>
      <ErrorNote error={error} />
      {!isChecked && !error && <Spinner />}
      {isChecked && problems.length > 0 && (
        <div className="stack tight">
          <h3>
            {hasErrors ? 'It cannot be published until its errors are mended' : counted(problems.length, 'warning')}
          </h3>
          <ProblemLines problems={problems} onReveal={onClose} />
        </div>
      )}
      {isChecked && !hasErrors && (
        <div className="stack tight">
          <h3>{latest ? `Changes from version ${over}` : 'Version 1'}</h3>
          <Loaded query={diff}>{(found) => <Diff diff={found} />}</Loaded>
        </div>
      )}
      <div className="publish-foot stack">
        {latest && isOutdated && (
          <Note tone="warn">
            <p>
              {latest.publishedBy} has published version {over} since you began. Your draft lacks their changes, so the
              list above includes undoing them.
            </p>
            <label className="check">
              <input
                type="checkbox"
                checked={accepted === over}
                onChange={({ target }) => setAccepted(target.checked ? over : base.version)}
              />
              Publish over version {over}
            </label>
          </Note>
        )}
        {(publishing.variables?.ifVersion ?? over) === over && <ErrorNote error={publishing.error} />}
        <div className="row end">
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant="primary"
            disabled={!isReady}
            busy={publishing.isPending}
            onClick={() => publishing.mutate({ params: { name }, body: table, ifVersion: over }, { onSuccess })}
          >
            Publish version {over + 1}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
