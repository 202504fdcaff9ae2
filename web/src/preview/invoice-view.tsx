import type { Invoice } from '../../../src/model/invoice.ts';
import { FieldValue } from '../items/fields.tsx';
import { PlainText } from '../items/plain-text.tsx';
import { schemaOf } from '../items/schema.ts';
import { DataTable, type Column } from '../ui/data-table.tsx';
import { Facts } from '../ui/page.tsx';
import { usePager } from '../ui/pager.tsx';

type Line = Invoice['lines'][number] & { place: number };

const AMOUNT = new Intl.NumberFormat(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 6 });
const DATE = schemaOf({ format: 'date' });

const text = (value: string | null) => value && <PlainText>{value}</PlainText>;
const day = (value: string | null) => value && <FieldValue value={value} schema={DATE} />;

const COLUMNS: Column<Line>[] = [
  { id: 'name', header: 'Item', kind: 'main', cell: ({ name }) => text(name) },
  { id: 'account', header: 'Account', cell: ({ account }) => text(account) },
  { id: 'quantity', header: 'Quantity', kind: 'number', cell: ({ quantity }) => quantity },
  { id: 'net', header: 'Net', kind: 'number', cell: ({ net }) => net !== null && AMOUNT.format(net) },
];

export function InvoiceView({ invoice }: { invoice: Invoice }) {
  const { kind, number, issued, due, currency, net, tax, payable, order, buyerReference, seller, buyer } = invoice;
  const { shown, pager } = usePager(invoice.lines.map((line, place) => ({ ...line, place })));
  const money = (amount: number | null) => amount !== null && text(`${AMOUNT.format(amount)} ${currency ?? ''}`);
  return (
    <div className="preview-paper invoice stack" tabIndex={0} role="group" aria-label="E-invoice">
      <h3>
        {kind === 'invoice' ? 'Invoice' : 'Credit note'} {text(number)}
      </h3>
      <div className="columns">
        <Facts
          of={[
            ['Seller', text(seller.name)],
            ['Seller’s VAT ID', text(seller.vat)],
            ['IBAN', text(seller.iban)],
            ['Buyer', text(buyer.name)],
            ['Buyer’s VAT ID', text(buyer.vat)],
            ['Buyer’s reference', text(buyerReference)],
          ]}
        />
        <Facts
          of={[
            ['Issued', day(issued)],
            ['Due', day(due)],
            ['Order', text(order)],
            ['Net', money(net)],
            ['Tax', money(tax)],
            [kind === 'invoice' ? 'To pay' : 'Credited', payable !== null && <strong>{money(payable)}</strong>],
          ]}
        />
      </div>
      <DataTable label="Lines" columns={COLUMNS} rows={shown} keyOf={({ place }) => String(place)} empty={null} />
      {pager}
      <p className="muted small">These are the main values of the e-invoice. The file may say more.</p>
    </div>
  );
}
