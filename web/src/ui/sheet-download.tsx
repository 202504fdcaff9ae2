import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';

const FORMATS = [
  ['xlsx', 'Excel (XLSX)'],
  ['csv', 'CSV'],
] as const;

interface SheetDownloadProps {
  variant?: 'quiet';
  hrefOf(this: void, format: 'csv' | 'xlsx'): string;
  /** What the file holds. */
  children: ReactNode;
}

/** A button that offers a download as a spreadsheet, in either format. */
export function SheetDownload({ variant, hrefOf, children }: SheetDownloadProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant={variant} icon={Download} onClick={() => setOpen(true)}>
        Download
      </Button>
      {isOpen && (
        <Dialog title="Download as a spreadsheet" onClose={() => setOpen(false)}>
          <p>{children}</p>
          <div className="columns">
            {FORMATS.map(([format, words]) => (
              <a key={format} className="button" href={hrefOf(format)} download>
                {words}
              </a>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
