// Reads an e-invoice in either syntax of EN 16931, UBL or CII, alone or inside a PDF. Call it only in a confined process.
import type { XmlElement } from '@rgrove/parse-xml';
import type { Invoice } from '../model/invoice.ts';
import { storableText } from '../model/json.ts';
import { parseIsoTime } from '../model/time.ts';
import { childrenOf, looksLikeXml, readXml } from '../runtime/xml.ts';
import { detectFormat } from './formats.ts';

/** Senders choose their own prefixes. */
const nameOf = ({ name }: XmlElement) => name.slice(name.indexOf(':') + 1);

/** The elements that a path leads to. A step may give several names, with "|" between them. */
function all(from: XmlElement | undefined, path: string): XmlElement[] {
  const stepDown = (found: XmlElement[], step: string) => {
    const names = step.split('|');
    return found.flatMap(childrenOf).filter((child) => names.includes(nameOf(child)));
  };
  return path.split('/').reduce(stepDown, from ? [from] : []);
}

const contentOf = (element: XmlElement | undefined) =>
  storableText(element?.text ?? '')
    .replace(/\s+/g, ' ')
    .trim() || null;

/** The first text that any of these paths leads to. */
const text = (from: XmlElement | undefined, ...paths: string[]): string | null =>
  paths.flatMap((path) => all(from, path).map(contentOf)).find(Boolean) ?? null;

/** Only an xs:decimal is an amount. "1,5" or "1e3" would be a guess. */
const decimal = (written: string | null): number | null =>
  written !== null && /^[+-]?(?:\d{1,15}(?:\.\d*)?|\.\d+)$/.test(written) ? Number(written) : null;

/** UBL writes 2027-01-31, perhaps with a zone after it, and CII 20270131. */
function day(written: string | null): string | null {
  const date = /^(\d{4})-?(\d\d)-?(\d\d)/
    .exec(written ?? '')
    ?.slice(1)
    .join('-');
  return date && parseIsoTime(date) !== undefined ? date : null;
}

const compact = (code: string | null) => code && code.replaceAll(' ', '').toUpperCase();

/** The tax may be given a second time, in the currency in which it is accounted for (BT-111). */
const inCurrency = (amounts: XmlElement[], currency: string | null) =>
  decimal(contentOf(amounts.find(({ attributes: { currencyID = currency } }) => currencyID === currency)));

/** UNTDID 1001, as EN 16931 sorts it. */
const CREDIT_NOTES = ['81', '83', '261', '262', '296', '308', '381', '396', '420', '458', '502', '503', '532'];
const kindOf = (code: string | null) => (CREDIT_NOTES.includes(code ?? '') ? 'creditNote' : 'invoice');

function readUbl(root: XmlElement): Invoice {
  function party(role: string) {
    const [element] = all(root, `${role}/Party`);
    const vat = all(element, 'PartyTaxScheme').find((one) => text(one, 'TaxScheme/ID')?.toUpperCase() === 'VAT');
    const name = text(element, 'PartyLegalEntity/RegistrationName', 'PartyName/Name');
    return { name, vat: compact(text(vat, 'CompanyID')) };
  }
  const currency = text(root, 'DocumentCurrencyCode');
  return {
    kind: nameOf(root) === 'CreditNote' ? 'creditNote' : kindOf(text(root, 'InvoiceTypeCode')),
    number: text(root, 'ID'),
    issued: day(text(root, 'IssueDate')),
    due: day(text(root, 'DueDate', 'PaymentMeans/PaymentDueDate', 'PaymentTerms/PaymentDueDate')),
    currency,
    net: decimal(text(root, 'LegalMonetaryTotal/TaxExclusiveAmount')),
    tax: inCurrency(all(root, 'TaxTotal/TaxAmount'), currency),
    payable: decimal(text(root, 'LegalMonetaryTotal/PayableAmount')),
    order: text(root, 'OrderReference/ID'),
    buyerReference: text(root, 'BuyerReference'),
    seller: { ...party('AccountingSupplierParty'), iban: compact(text(root, 'PaymentMeans/PayeeFinancialAccount/ID')) },
    buyer: party('AccountingCustomerParty'),
    lines: all(root, 'InvoiceLine|CreditNoteLine').map((line) => ({
      name: text(line, 'Item/Name', 'Item/Description'),
      quantity: decimal(text(line, 'InvoicedQuantity|CreditedQuantity')),
      net: decimal(text(line, 'LineExtensionAmount')),
      account: text(line, 'AccountingCost'),
    })),
  };
}

/** Where two names are given, the second is that of ZUGFeRD 1. */
function readCii(root: XmlElement): Invoice {
  const [head] = all(root, 'ExchangedDocument|HeaderExchangedDocument');
  const [trade] = all(root, 'SupplyChainTradeTransaction|SpecifiedSupplyChainTradeTransaction');
  const [agreement] = all(trade, 'ApplicableHeaderTradeAgreement|ApplicableSupplyChainTradeAgreement');
  const [settlement] = all(trade, 'ApplicableHeaderTradeSettlement|ApplicableSupplyChainTradeSettlement');
  const [sums] = all(
    settlement,
    'SpecifiedTradeSettlementHeaderMonetarySummation|SpecifiedTradeSettlementMonetarySummation',
  );
  function party(role: string) {
    const vat = all(agreement, `${role}/SpecifiedTaxRegistration/ID`).find(({ attributes }) =>
      /^VAT?$/.test(attributes.schemeID ?? ''),
    );
    return { name: text(agreement, `${role}/Name`), vat: compact(contentOf(vat)) };
  }
  const currency = text(settlement, 'InvoiceCurrencyCode');
  const iban = text(settlement, 'SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID');
  return {
    kind: kindOf(text(head, 'TypeCode')),
    number: text(head, 'ID'),
    issued: day(text(head, 'IssueDateTime/DateTimeString')),
    due: day(text(settlement, 'SpecifiedTradePaymentTerms/DueDateDateTime/DateTimeString')),
    currency,
    net: decimal(text(sums, 'TaxBasisTotalAmount')),
    tax: inCurrency(all(sums, 'TaxTotalAmount'), currency),
    payable: decimal(text(sums, 'DuePayableAmount', 'GrandTotalAmount')),
    order: text(agreement, 'BuyerOrderReferencedDocument/IssuerAssignedID|ID'),
    buyerReference: text(agreement, 'BuyerReference'),
    seller: { ...party('SellerTradeParty'), iban: compact(iban) },
    buyer: party('BuyerTradeParty'),
    lines: all(trade, 'IncludedSupplyChainTradeLineItem').map((line) => {
      const [settled] = all(line, 'SpecifiedLineTradeSettlement|SpecifiedSupplyChainTradeSettlement');
      const total = 'SpecifiedTradeSettlementLineMonetarySummation|SpecifiedTradeSettlementMonetarySummation';
      return {
        name: text(line, 'SpecifiedTradeProduct/Name'),
        quantity: decimal(text(line, 'SpecifiedLineTradeDelivery|SpecifiedSupplyChainTradeDelivery/BilledQuantity')),
        net: decimal(text(settled, `${total}/LineTotalAmount`)),
        account: text(settled, 'ReceivableSpecifiedTradeAccountingAccount|SpecifiedTradeAccountingAccount/ID'),
      };
    }),
  };
}

function invoiceAt(root: XmlElement | null | undefined): Invoice | null {
  const name = root && nameOf(root);
  // Peppol delivers an invoice inside this envelope.
  if (name === 'StandardBusinessDocument') return invoiceAt(childrenOf(root!).at(-1));
  if (name === 'CrossIndustryInvoice' || name === 'CrossIndustryDocument') return readCii(root!);
  // Other formats have an <Invoice> too.
  const isUbl = (name === 'Invoice' || name === 'CreditNote') && all(root!, 'AccountingSupplierParty').length > 0;
  return isUbl ? readUbl(root!) : null;
}

async function invoiceInXml(bytes: Buffer): Promise<Invoice | null> {
  const document = looksLikeXml(bytes) ? await readXml(bytes).catch(() => undefined) : undefined;
  return invoiceAt(document?.root);
}

/** The names that ZUGFeRD and Factur-X give a PDF's own invoice. Any other in it is a supporting document. */
const OWN_NAME = /^(?:factur-x|zugferd-invoice|xrechnung)\.xml$/i;

/** Null if the file holds no invoice, or is damaged. */
export async function readInvoice(bytes: Buffer): Promise<Invoice | null> {
  if (detectFormat(bytes) !== 'pdf') return invoiceInXml(bytes);
  const { withPdf, filesIn } = await import('./pdf.ts');
  const files = await withPdf(bytes, filesIn).catch(() => []);
  const own = files.filter(({ filename }) => OWN_NAME.test(filename));
  for (const { content } of own.length ? own : files) {
    const invoice = await invoiceInXml(content);
    if (invoice) return invoice;
  }
  return null;
}
