import { usePages } from '../../api/hooks.ts';
import { Attachments } from '../../items/attachments.tsx';
import { revealInvisible } from '../../items/plain-text.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Time } from '../../ui/format.tsx';
import { ShowMore } from '../../ui/show-more.tsx';
import { paramsOf, type FileDialogProps } from './file-dialogs.tsx';

export function VersionsDialog({ item, file, onClose }: FileDialogProps) {
  const versions = usePages('GET /items/:id/attachments/:hash/:filename/versions', 'versions', {
    params: paramsOf(item, file),
  });
  return (
    <Dialog title={`Versions of ${revealInvisible(file.filename)}`} onClose={onClose}>
      <Loaded query={versions}>
        {(all) =>
          all.map((one) => (
            <div key={one.version} className="stack tight">
              <span className="muted small">
                Version {one.version}, from {one.by ?? 'an unverified sender'}, <Time at={one.at} exact />
              </span>
              <Attachments item={item} files={[one]} />
            </div>
          ))
        }
      </Loaded>
      <ShowMore pages={versions} />
    </Dialog>
  );
}
