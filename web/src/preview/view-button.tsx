import { Eye } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import type { Attachment } from '../items/item.ts';
import { undisguised } from '../items/plain-text.tsx';
import { IconButton } from '../ui/button.tsx';
import { kindOf } from './kinds.ts';

const Preview = lazy(async () => ({ default: (await import('./file-preview.tsx')).FilePreviewDialog }));

/** Nothing, for a kind of file that cannot be shown. */
export function ViewButton({ itemId, file }: { itemId: string; file: Attachment }) {
  const [shown, show] = useState<Attachment>();
  if (!kindOf(file)) return null;
  return (
    <>
      <IconButton icon={Eye} label={`View ${undisguised(file.filename)}`} onClick={() => show(file)} />
      <Suspense>{shown && <Preview itemId={itemId} file={shown} onClose={() => show(undefined)} />}</Suspense>
    </>
  );
}
