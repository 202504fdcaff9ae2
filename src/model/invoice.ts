import { Type, type Static } from 'typebox';
import { Nullable } from './schema.ts';

const Text = Nullable(Type.String());
const Day = Nullable(Type.String({ description: 'YYYY-MM-DD.' }));
const Amount = Nullable(Type.Number());

/** What Buckslip reads of an e-invoice (EN 16931). Whatever the file does not say is null. */
export const InvoiceSchema = Type.Object({
  kind: Type.Enum(['invoice', 'creditNote']),
  number: Text,
  issued: Day,
  due: Day,
  currency: Text,
  net: Amount,
  tax: Amount,
  payable: Amount,
  order: Text,
  buyerReference: Text,
  seller: Type.Object({ name: Text, vat: Text, iban: Text }),
  buyer: Type.Object({ name: Text, vat: Text }),
  lines: Type.Array(Type.Object({ name: Text, quantity: Amount, net: Amount, account: Text })),
});
export type Invoice = Static<typeof InvoiceSchema>;
