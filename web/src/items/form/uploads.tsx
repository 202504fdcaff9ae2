import { FileUp, Paperclip, X } from 'lucide-react';
import { useState, type DragEvent } from 'react';
import { PlainText } from '../plain-text.tsx';
import '../items.css';
import { IconButton } from '../../ui/button.tsx';
import { formatBytes } from '../../ui/format.tsx';
import './form.css';

/** Reads a file into the form that the API takes. */
const isSame = (one: File, other: File) =>
  one.name === other.name && one.size === other.size && one.lastModified === other.lastModified;

interface UploadsProps {
  files: File[];
  onChange(this: void, files: File[]): void;
  single?: boolean;
}

export function Uploads({ files, onChange, single }: UploadsProps) {
  const [isOver, setOver] = useState(false);
  function add(chosen: FileList | null): void {
    const fresh = Array.from(chosen ?? []).filter((file) => !files.some((other) => isSame(file, other)));
    if (fresh.length > 0) onChange(single ? fresh.slice(0, 1) : [...files, ...fresh]);
  }
  function drag(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') add(event.dataTransfer.files);
  }
  return (
    <div className="stack tight">
      <label className="drop-zone" data-over={isOver} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
        <FileUp size={18} aria-hidden />
        <span>
          <strong>{single ? 'Choose a file' : 'Attach files'}</strong> or drop {single ? 'it' : 'them'} here
        </span>
        <input
          type="file"
          className="visually-hidden"
          multiple={!single}
          onChange={({ target }) => {
            add(target.files);
            target.value = '';
          }}
        />
      </label>
      {files.length > 0 && (
        <ul className="files" aria-label="Files to attach">
          {files.map((file, index) => (
            <li key={index}>
              <Paperclip size={16} aria-hidden />
              <span className="grow">
                <PlainText>{file.name}</PlainText>{' '}
                <span className="muted small file-size">{formatBytes(file.size)}</span>
              </span>
              <IconButton icon={X} label={`Remove ${file.name}`} onClick={() => onChange(files.toSpliced(index, 1))} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
