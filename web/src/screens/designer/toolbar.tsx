import { Download, Redo2, Undo2, Upload } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { useMe } from '../../api/session.ts';
import { saveFile } from '../../ui/save-file.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Note } from '../../ui/feedback.tsx';
import { useUnsaved } from '../../ui/unsaved.ts';
import { useDesigner } from './context.ts';
import { isChanged, draftStorageOf } from './draft/storage.ts';
import { draftOfPublished } from './draft/use-draft.ts';
import { Publish } from './release/publish.tsx';

/** Fields inside these elements do not edit the draft, so they keep the browser's own undo. */
const HAS_OWN_UNDO = 'dialog, form, .cm-panels';

export function Toolbar() {
  const { name, latest, draft, past, future, history, faults } = useDesigner();
  const storage = draftStorageOf(useMe().email);
  const [, navigate] = useLocation();
  const [isPublishing, setPublishing] = useState(false);

  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const { ctrlKey, metaKey, altKey, shiftKey, key, target } = event;
      if (!(ctrlKey || metaKey) || altKey || (target as Element).closest(HAS_OWN_UNDO)) return;
      const move = { z: shiftKey ? history.redo : history.undo, y: history.redo }[key.toLowerCase()];
      if (move) event.preventDefault();
      move?.();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [history]);

  async function discard(): Promise<void> {
    if (latest) return history.change(draftOfPublished(latest));
    storage.save(name, null);
    navigate('/workflows', { replace: true });
  }

  return (
    <>
      <IconButton icon={Undo2} label="Undo" disabled={past.length === 0} onClick={history.undo} />
      <IconButton icon={Redo2} label="Redo" disabled={future.length === 0} onClick={history.redo} />
      <IconButton icon={Download} label="Download the draft" onClick={() => saveFile(draft.text, `${name}.json`)} />
      <ConfirmButton action="Discard" title="Discard the draft?" disabled={!isChanged(draft)} onConfirm={discard}>
        {latest
          ? `You will be back at version ${latest.version}.`
          : 'It has never been published, so nothing of it will be left.'}
      </ConfirmButton>
      <Button variant="primary" icon={Upload} disabled={faults !== undefined} onClick={() => setPublishing(true)}>
        Publish
      </Button>
      {isPublishing && <Publish onClose={() => setPublishing(false)} />}
    </>
  );
}

export function DraftNotes() {
  const { name, latest, draft, isSaved } = useDesigner();
  const { version } = draft.base;
  useUnsaved(!isSaved);
  return (
    <>
      {!isSaved && (
        <Note tone="bad">This browser has no room to keep the draft. Download it before you leave the page.</Note>
      )}
      {latest && latest.version > version && isChanged(draft) && (
        <Note tone="warn">
          <p>
            {latest.publishedBy} has published version {latest.version} since you began this draft, which lacks their
            changes.{' '}
            <Link href={`/workflows/${name}?view=changes${version ? `&from=${version}&to=${latest.version}` : ''}`}>
              See what differs
            </Link>
          </p>
        </Note>
      )}
    </>
  );
}
