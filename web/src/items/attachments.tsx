import { FileImage, FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBytes } from '../ui/format.tsx';
import { FieldValue } from './fields.tsx';
import type { Attachment, Item } from './item.ts';
import { PlainText } from './plain-text.tsx';

interface AttachmentsProps {
  item: Pick<Item, 'id' | 'attachments'>;
  /** Default: the item's own. */
  files?: Attachment[];
  /** Renders the buttons beside a file. */
  actions?(this: void, file: Attachment): ReactNode;
}

export function Attachments({ item, files = item.attachments, actions }: AttachmentsProps) {
  if (files.length === 0) return null;
  return (
    <ul className="files" aria-label="Attachments">
      {files.map((file, index) => {
        const Icon = file.contentType.startsWith('image/') ? FileImage : FileText;
        return (
          <li key={index}>
            <Icon size={18} aria-hidden />
            <div className="grow">
              <a href={file.url} download>
                <PlainText>{file.filename}</PlainText>
              </a>{' '}
              <span className="muted small file-size">
                {formatBytes(file.size)}
                {file.version > 1 && ` · version ${file.version}`}
              </span>
              {Object.keys(file.fields).length > 0 && (
                <div className="small">
                  <FieldValue value={file.fields} />
                </div>
              )}
            </div>
            {actions?.(file)}
          </li>
        );
      })}
    </ul>
  );
}
