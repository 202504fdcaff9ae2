// Shows the e-invoices among a request's files. Their XML is what counts in law, and nobody can read it as it is.
import type { Attachment, ReadingRef } from '../../../model/attachment.ts';
import type { Invoice } from '../../../model/invoice.ts';
import type { Json } from '../../../model/json.ts';
import { headerText, type RequestContent } from '../../../model/letter.ts';
import type { CommitParts } from '../../../sinks/parts.ts';
import { readBody } from '../../../store/bodies.ts';
import { findReading } from '../../../store/readings.ts';

export type InvoiceDeps = Pick<CommitParts, 'db' | 'reader'>;

const MAX_FILES = 10;

const isOfKind =
  (kind: string) =>
  ({ filename, contentType }: Attachment) =>
    filename.toLowerCase().endsWith(`.${kind}`) || contentType.includes(`/${kind}`);

/** A PDF can be read as it is, so it is not opened for this unless the table has had it read. */
async function invoiceIn({ db, reader }: InvoiceDeps, file: Attachment): Promise<Invoice | null> {
  const ref: ReadingRef = { hash: file.hash, kind: 'invoice' };
  const stored = await findReading(db, ref);
  const invoice = stored
    ? stored.value
    : isOfKind('xml')(file)
      ? await reader.read(ref, (hash) => readBody(db, hash))
      : null;
  return (invoice ?? null) as Invoice | null;
}

const given = (values: Record<string, Json>) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));

function asField({ filename }: Attachment, invoice: Invoice): RequestContent['fields'][number] {
  const { kind, number, issued, due, currency, net, tax, payable, order, buyerReference, seller, buyer, lines } =
    invoice;
  const value = given({
    seller: seller.name,
    sellerVat: seller.vat,
    iban: seller.iban,
    buyer: buyer.name,
    ...{ number, issued, due, order, buyerReference, currency, net, taxAmount: tax, payableAmount: payable },
    lines: lines.length ? lines.map(({ name, quantity, net }) => ({ item: name, quantity, net })) : null,
  });
  return {
    name: 'attachments',
    label: `${kind === 'invoice' ? 'Invoice' : 'Credit note'} in ${headerText(filename, 100)}`,
    value,
  };
}

export async function withInvoices(deps: InvoiceDeps, sheet: RequestContent): Promise<RequestContent> {
  const fields = [...sheet.fields];
  for (const file of sheet.attachments
    .filter((one) => isOfKind('xml')(one) || isOfKind('pdf')(one))
    .slice(0, MAX_FILES)) {
    const invoice = await invoiceIn(deps, file);
    if (invoice) fields.push(asField(file, invoice));
  }
  return { ...sheet, fields };
}
