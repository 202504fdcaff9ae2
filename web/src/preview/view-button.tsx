import { Eye } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import type { Attachment } from '../items/item.ts';
import { revealInvisible } from '../items/plain-text.tsx';
import { IconButton } from '../ui/button.tsx';
import { kindOf } from './kinds.ts';

const Preview = lazy(async () => ({ default: (await import('./file-preview.tsx')).FilePreviewDialog }));

/** A button that previews a file. It is not shown if the file has no viewer. */
export function ViewButton({ itemId, file }: { itemId: string; file: Attachment }) {
  const [shown, show] = useState<Attachment>();
  if (!kindOf(file)) return null;
  return (
    <>
      <IconButton icon={Eye} label={`View ${revealInvisible(file.filename)}`} onClick={() => show(file)} />
      <Suspense>{shown && <Preview itemId={itemId} file={shown} onClose={() => show(undefined)} />}</Suspense>
    </>
  );
}
