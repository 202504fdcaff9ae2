import { ZoomIn, ZoomOut } from 'lucide-react';
import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist';
import { useEffect, useRef, useState, type CSSProperties } from 'react';
import { IconButton } from '../ui/button.tsx';
import { ErrorNote, Note, Spinner } from '../ui/feedback.tsx';
import { counted, formatCount } from '../ui/format.tsx';
import { readPdf, TextLayer } from './pdf-reader.ts';

/** Safari on a phone leaves a larger canvas blank. */
const MAX_PIXELS = 2 ** 24;
const A4 = { width: 595, height: 842 };

/** Draws a page, with invisible text over it for selection and screen readers. Returns a function that clears both. */
function draw(page: PDFPageProxy, element: HTMLElement, width: number, onError: (error: Error) => void) {
  const size = page.getViewport({ scale: 1 });
  const maxScale = Math.sqrt(MAX_PIXELS / (size.width * size.height));
  const viewport = page.getViewport({ scale: Math.min((width / size.width) * devicePixelRatio, maxScale) });
  const canvas = Object.assign(document.createElement('canvas'), { width: viewport.width, height: viewport.height });
  const container = Object.assign(document.createElement('div'), { className: 'pdf-text' });
  element.replaceChildren(canvas, container);

  const picture = page.render({ canvas, viewport });
  const text = new TextLayer({ textContentSource: page.streamTextContent(), container, viewport: size });
  let isCleared = false;
  Promise.all([picture.promise, text.render()]).catch((error: Error) => isCleared || onError(error));
  return () => {
    isCleared = true;
    picture.cancel();
    text.cancel();
    element.replaceChildren();
    page.cleanup();
  };
}

/** A page is drawn only while it is in or near the viewport, so that a long document takes no extra memory. */
function PdfPage({ pdf, number, width }: { pdf: PDFDocumentProxy; number: number; width: number }) {
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  const [page, setPage] = useState<PDFPageProxy>();
  const [error, setError] = useState<Error>();

  useEffect(() => {
    const observer = new IntersectionObserver((seen) => setNear(seen.at(-1)?.isIntersecting ?? false), {
      root: element.current?.closest('.preview-paper'),
      rootMargin: '100%',
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (isNear) pdf.getPage(number).then(setPage, setError);
  }, [pdf, number, isNear]);
  useEffect(() => (isNear && page ? draw(page, element.current!, width, setError) : undefined), [page, isNear, width]);

  const size = page?.getViewport({ scale: 1 }) ?? A4;
  const scale = (width / size.width) * (page?.userUnit ?? 1);
  const style = { width, aspectRatio: size.width / size.height, '--total-scale-factor': scale } as CSSProperties;
  return (
    <>
      <ErrorNote
        error={error && { message: `Page ${number} could not be drawn whole. Download the file to see it.` }}
      />
      <div ref={element} className="pdf-page" role="group" aria-label={`Page ${number}`} style={style} />
    </>
  );
}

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
