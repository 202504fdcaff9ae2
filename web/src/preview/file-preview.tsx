import { useQuery } from '@tanstack/react-query';
import { Download, FileQuestion } from 'lucide-react';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import { nameInPath } from '../../../src/model/attachment.ts';
import { send, type ResponseOf } from '../api/call.ts';
import { MailFrame, NoRemotePictures } from '../items/item-text.tsx';
import type { Attachment } from '../items/item.ts';
import { PlainText, revealInvisible } from '../items/plain-text.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Empty, Note, Spinner } from '../ui/feedback.tsx';
import { formatBytes } from '../ui/format.tsx';
import { InvoiceView } from './invoice-view.tsx';
import { kindOf } from './kinds.ts';
import './preview.css';

const MAX_TEXT_BYTES = 200_000;

/** Decodes UTF-16 with a byte order mark, UTF-8, or failing that Windows-1252. */
function decode(bytes: Uint8Array): string {
  const marked = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()];
  try {
    // Stream mode tolerates a last character that was cut in two.
    return new TextDecoder(marked ?? 'utf-8', { fatal: !marked }).decode(bytes, { stream: true });
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** Reads as much text as a page can show quickly, and does not fetch the rest. */
async function startOfText({ body }: Response): Promise<{ text: string; isTruncated: boolean }> {
  const reader = body!.getReader();
  const bytes = new Uint8Array(MAX_TEXT_BYTES);
  let length = 0;
  while (length <= MAX_TEXT_BYTES) {
    const { value } = await reader.read();
    if (!value) break;
    bytes.set(value.subarray(0, MAX_TEXT_BYTES - length), length);
    length += value.length;
  }
  await reader.cancel();
  return { text: decode(bytes.subarray(0, length)), isTruncated: length > MAX_TEXT_BYTES };
}

const PdfView = lazy(() => import('./pdf-view.tsx'));

const ORIGINAL = 'GET /items/:id/attachments/:hash/:filename';
const AS_PDF = `${ORIGINAL}/pdf` as const;
const AS_INVOICE = `${ORIGINAL}/invoice` as const;

interface PreviewProps {
  itemId: string;
  file: Pick<Attachment, 'filename' | 'contentType' | 'hash' | 'size' | 'url'>;
}

/** A file never changes, so it is fetched once. It may be large, so it is not cached once it leaves the screen. */
function useFile<Read>(
  route: typeof ORIGINAL | typeof AS_PDF | typeof AS_INVOICE,
  { itemId: id, file }: PreviewProps,
  read: (response: Response) => Promise<Read>,
) {
  const params = { id, hash: file.hash, filename: nameInPath(file.filename) };
  return useQuery({
    queryKey: ['file', route, params],
    queryFn: async ({ signal }) => read(await send(route, { params, signal })),
    staleTime: Infinity,
    gcTime: 0,
    retry: false,
  });
}

function Html({ file }: PreviewProps) {
  return (
    <>
      <MailFrame src={`${file.url}/page`} title={revealInvisible(file.filename)} />
      <NoRemotePictures />
    </>
  );
}

function Pdf({ fallback, ...props }: PreviewProps & { fallback?: ReactNode }) {
  const { data, error } = useFile(AS_PDF, props, (response) => response.arrayBuffer());
  if (data) return <PdfView bytes={data} />;
  if (!error) return <Spinner />;
  return (
    <>
      <Note tone="warn">{error.message}</Note>
      {fallback}
    </>
  );
}

const Mail = (props: PreviewProps) => <Pdf {...props} fallback={<Html {...props} />} />;

/** In an `img` element, even an SVG file can run no script and load nothing. */
function Picture({ file }: PreviewProps) {
  const [isBroken, setBroken] = useState(false);
  if (isBroken) return <Note tone="warn">Your browser cannot show this picture. You can still download it.</Note>;
  return (
    <div className="preview-paper" tabIndex={0} role="group" aria-label="Picture">
      <img src={file.url} alt={revealInvisible(file.filename)} onError={() => setBroken(true)} />
    </div>
  );
}

function Text(props: PreviewProps) {
  const { data, error } = useFile(ORIGINAL, props, startOfText);
  if (!data) return error ? <Note tone="warn">{error.message}</Note> : <Spinner />;
  return (
    <>
      <pre className="preview-paper" tabIndex={0} role="group" aria-label="Text">
        <PlainText>{data.text}</PlainText>
      </pre>
      {data.isTruncated && (
        <span className="muted small">This is only the beginning. Download the file to read it all.</span>
      )}
    </>
  );
}

const useInvoice = (props: PreviewProps) =>
  useFile(AS_INVOICE, props, async (response) => ((await response.json()) as ResponseOf<typeof AS_INVOICE>).invoice);

function Xml(props: PreviewProps) {
  const { data: invoice, isPending } = useInvoice(props);
  const [isRaw, setRaw] = useState(false);
  if (!invoice) return isPending ? <Spinner /> : <Text {...props} />;
  return (
    <>
      {isRaw ? <Text {...props} /> : <InvoiceView invoice={invoice} />}
      <div>
        <Button variant="quiet" onClick={() => setRaw(!isRaw)}>
          {isRaw ? 'Show the invoice' : 'Show the XML'}
        </Button>
      </div>
    </>
  );
}

/** Both are shown, since the e-invoice inside a PDF may differ from its pages. */
function PdfWithInvoice(props: PreviewProps) {
  const { data: invoice } = useInvoice(props);
  const [isHidden, setHidden] = useState(false);
  return (
    <>
      {invoice && (
        <div className="row">
          <span className="muted small grow">This PDF holds an e-invoice, which is what workflows read.</span>
          <Button variant="quiet" onClick={() => setHidden(!isHidden)}>
            {isHidden ? 'Show' : 'Hide'} the e-invoice
          </Button>
        </div>
      )}
      {invoice && !isHidden && <InvoiceView invoice={invoice} />}
      <Pdf {...props} />
    </>
  );
}

const Unknown = () => (
  <Empty icon={FileQuestion} title="This kind of file cannot be shown">
    Download it to open it, if you trust its sender.
  </Empty>
);

const VIEWS = { pdf: PdfWithInvoice, converted: Pdf, mail: Mail, picture: Picture, html: Html, xml: Xml, text: Text };

/** Shows an attachment without running anything in it. In a flex column, it fills the remaining height. */
export function FilePreview(props: PreviewProps) {
  const { itemId, file } = props;
  const kind = kindOf(file);
  const View = kind ? VIEWS[kind] : Unknown;
  return (
    <div className="preview">
      <Suspense key={`${itemId} ${file.hash} ${file.filename}`} fallback={<Spinner />}>
        <View {...props} />
      </Suspense>
    </div>
  );
}

export function FilePreviewDialog({ onClose, ...props }: PreviewProps & { onClose(this: void): void }) {
  const { filename, url, size } = props.file;
  return (
    <Dialog title={revealInvisible(filename)} wide onClose={onClose}>
      <FilePreview {...props} />
      <div className="row end">
        <a className="button" href={url} download>
          <Download size={16} aria-hidden />
          Download ({formatBytes(size)})
        </a>
      </div>
    </Dialog>
  );
}
