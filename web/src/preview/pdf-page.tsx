import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist';
import { useEffect, useRef, useState, type CSSProperties } from 'react';
import { ErrorNote } from '../ui/feedback.tsx';
import { TextLayer } from './pdf-reader.ts';

/** Safari on a phone draws nothing on a canvas that is larger. */
const MAX_PIXELS = 2 ** 24;
const A4 = { width: 595, height: 842 };

/** The picture, and over it the text, unseen, for selecting and for screen readers. It gives a way to clear both. */
function draw(page: PDFPageProxy, sheet: HTMLElement, width: number, onError: (error: Error) => void) {
  const size = page.getViewport({ scale: 1 });
  const sharpest = Math.sqrt(MAX_PIXELS / (size.width * size.height));
  const viewport = page.getViewport({ scale: Math.min((width / size.width) * devicePixelRatio, sharpest) });
  const canvas = Object.assign(document.createElement('canvas'), { width: viewport.width, height: viewport.height });
  const container = Object.assign(document.createElement('div'), { className: 'pdf-text' });
  sheet.replaceChildren(canvas, container);

  const picture = page.render({ canvas, viewport });
  const text = new TextLayer({ textContentSource: page.streamTextContent(), container, viewport: size });
  let isCleared = false;
  Promise.all([picture.promise, text.render()]).catch((error: Error) => isCleared || onError(error));
  return () => {
    isCleared = true;
    picture.cancel();
    text.cancel();
    sheet.replaceChildren();
    page.cleanup();
  };
}

/** It is drawn only while it is in view or nearly so, so that a long document takes no more memory than a short one. */
export function PdfPage({ pdf, number, width }: { pdf: PDFDocumentProxy; number: number; width: number }) {
  const sheet = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  const [page, setPage] = useState<PDFPageProxy>();
  const [error, setError] = useState<Error>();

  useEffect(() => {
    const observer = new IntersectionObserver((seen) => setNear(seen.at(-1)?.isIntersecting ?? false), {
      root: sheet.current?.closest('.preview-paper'),
      rootMargin: '100%',
    });
    observer.observe(sheet.current!);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (isNear) pdf.getPage(number).then(setPage, setError);
  }, [pdf, number, isNear]);
  useEffect(() => (isNear && page ? draw(page, sheet.current!, width, setError) : undefined), [page, isNear, width]);

  const size = page?.getViewport({ scale: 1 }) ?? A4;
  const scale = (width / size.width) * (page?.userUnit ?? 1);
  const style = { width, aspectRatio: size.width / size.height, '--total-scale-factor': scale } as CSSProperties;
  return (
    <>
      <ErrorNote
        error={error && { message: `Page ${number} could not be drawn whole. Download the file to see it.` }}
      />
      <div ref={sheet} className="pdf-page" role="group" aria-label={`Page ${number}`} style={style} />
    </>
  );
}
