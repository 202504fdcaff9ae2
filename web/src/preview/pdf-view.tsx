import { ZoomIn, ZoomOut } from 'lucide-react';
import type { PDFDocumentProxy } from 'pdfjs-dist';
import { useEffect, useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { Note, Spinner } from '../ui/feedback.tsx';
import { counted, formatCount } from '../ui/format.tsx';
import { PdfPage } from './pdf-page.tsx';
import { readPdf } from './pdf-reader.ts';

const MAX_PAGES = 500;
const ZOOM = { step: 0.5, max: 3 };

function useWidth() {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([seen]) => setWidth(Math.floor(seen?.contentRect.width ?? 0)));
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [element]);
  return [width, setElement] as const;
}

function Pages({ pdf }: { pdf: PDFDocumentProxy }) {
  const [width, measure] = useWidth();
  const [zoom, setZoom] = useState(1);
  const zoomBy = (step: number) => () => setZoom(Math.min(ZOOM.max, Math.max(1, zoom + step)));
  const length = width > 0 ? Math.min(pdf.numPages, MAX_PAGES) : 0;
  return (
    <>
      <div ref={measure} className="preview-paper" tabIndex={0} role="group" aria-label="Pages">
        {Array.from({ length }, (_, index) => (
          <PdfPage key={index} pdf={pdf} number={index + 1} width={width * zoom} />
        ))}
      </div>
      <div className="row">
        <span className="muted small grow">
          {pdf.numPages > MAX_PAGES && `The first ${formatCount(MAX_PAGES)} of `}
          {counted(pdf.numPages, 'page')}
        </span>
        <IconButton icon={ZoomOut} label="Zoom out" onClick={zoomBy(-ZOOM.step)} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={zoomBy(ZOOM.step)} />
      </div>
    </>
  );
}

export default function PdfView({ bytes }: { bytes: ArrayBuffer }) {
  const [read, setRead] = useState<{ pdf?: PDFDocumentProxy; error?: Error }>({});
  useEffect(() => {
    const reading = readPdf(bytes);
    reading.promise.then(
      (pdf) => setRead({ pdf }),
      (error: Error) => reading.destroyed || setRead({ error }),
    );
    return () => void reading.destroy();
  }, [bytes]);

  if (!read.error) return read.pdf ? <Pages pdf={read.pdf} /> : <Spinner />;
  return (
    <Note tone="warn">
      {read.error.name === 'PasswordException'
        ? 'This PDF has a password. Download it to open it.'
        : 'This file is damaged, or is not a PDF. You can still download it.'}
    </Note>
  );
}
