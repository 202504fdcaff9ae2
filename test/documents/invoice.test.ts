import { readFileSync } from 'node:fs';
import { readInvoice } from '../../src/documents/invoice.ts';

const UBL = readFileSync('workflows/setup/invoice.xml', 'utf8');
const read = (xml: string, encoding?: BufferEncoding) => readInvoice(Buffer.from(xml, encoding));

const INVOICE = {
  kind: 'invoice',
  number: 'R-2027-0042',
  issued: '2027-01-04',
  due: '2027-02-03',
  currency: 'EUR',
  net: 740,
  tax: 140.6,
  payable: 880.6,
  order: null,
  buyerReference: null,
  seller: { name: 'Paper & Co', vat: 'DE123456789', iban: 'DE02120300000000202051' },
  buyer: { name: 'Example Ltd', vat: null },
  lines: [
    { name: 'Copy paper', quantity: 40, net: 180, account: '0420' },
    { name: 'Office chairs', quantity: 2, net: 560, account: null },
  ],
};

test.each([
  ['as it is', UBL],
  ['after a BOM and an empty line', `\ufeff\r\n${UBL}`],
  ['with other prefixes', UBL.replaceAll('cbc', 'ns2').replaceAll('cac', 'ns3')],
  [
    'in the envelope of Peppol',
    `<StandardBusinessDocument><StandardBusinessDocumentHeader/>${UBL.replace(/^.*/, '')}</StandardBusinessDocument>`,
  ],
  [
    'with its tax in a second currency too',
    UBL.replace('<cac:TaxTotal>', '$&<cbc:TaxAmount currencyID="SEK">1500</cbc:TaxAmount></cac:TaxTotal>$&'),
  ],
])('UBL is read %s', async (_, xml) => {
  expect(await read(xml)).toEqual(INVOICE);
});

test('an invoice is read in the encoding that it declares', async () => {
  const umlaut = UBL.replace('Paper &amp;', 'Müller &amp;');
  expect((await read(umlaut.replace('UTF-8', 'ISO-8859-1'), 'latin1')).seller.name).toBe('Müller & Co');
  expect((await read(`\ufeff${umlaut.replace('UTF-8', 'UTF-16')}`, 'utf16le')).seller.name).toBe('Müller & Co');
});

test('CII is read, and its code says that it is a credit note', async () => {
  const nested = (path: string, inner: string) =>
    path.split('/').reduceRight((xml, name) => `<r:${name}>${xml}</r:${name.split(' ')[0]}>`, inner);
  const party =
    nested('Name', 'Paper') +
    nested('SpecifiedTaxRegistration/ID schemeID="FC"', '1/2') +
    nested('SpecifiedTaxRegistration/ID schemeID="VA"', 'DE 123');
  const head = nested('ID', 'G-1') + nested('TypeCode', '381') + nested('IssueDateTime/DateTimeString', '20270104');
  const trade =
    nested(
      'IncludedSupplyChainTradeLineItem/SpecifiedLineTradeSettlement/SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount',
      '-5.00',
    ) +
    nested('ApplicableHeaderTradeAgreement/SellerTradeParty', party) +
    nested('ApplicableHeaderTradeSettlement/SpecifiedTradeSettlementHeaderMonetarySummation/DuePayableAmount', '5.95');
  expect(
    await read(
      nested('CrossIndustryInvoice', nested('ExchangedDocument', head) + nested('SupplyChainTradeTransaction', trade)),
    ),
  ).toMatchObject({
    kind: 'creditNote',
    number: 'G-1',
    issued: '2027-01-04',
    payable: 5.95,
    seller: { name: 'Paper', vat: 'DE123' },
    lines: [{ net: -5 }],
  });
});

test('an amount or a date that is not clear is null, and no guess', async () => {
  expect(await read(UBL.replace('880.60', '880,60').replace('2027-02-03', '2027-02-30'))).toMatchObject({
    payable: null,
    due: null,
  });
});

test.each([
  [
    'an entity of its own',
    UBL.replace('<Invoice', '<!DOCTYPE Invoice [<!ENTITY n "R-1">]>$&').replace('R-2027-0042', '&n;'),
  ],
  ['no end', UBL.slice(0, 900)],
  ['another format', '<Invoice><ID>1</ID></Invoice>'],
  ['no XML', 'Invoice R-1'],
  ['a damaged PDF', '%PDF-1.7\n'],
])('a file with %s holds no invoice', async (_, xml) => {
  expect(await read(xml)).toBeNull();
});
