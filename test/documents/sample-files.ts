// Tiny documents, made here so that what they say can be read beside the tests.
import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { strToU8, zipSync } from 'fflate';

/** Text is compressed, and bytes are stored as they are. */
export function zip(files: Record<string, string | Buffer>): Buffer {
  const entryOf = (content: string | Buffer) =>
    typeof content === 'string' ? strToU8(content) : [content, { level: 0 }];
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, one]) => [path, entryOf(one)]))));
}

const OFFICE = 'http://schemas.openxmlformats.org';

export const docx = (text: string, otherFiles = {}) =>
  zip({
    '[Content_Types].xml': `<Types><Override PartName="/word/document.xml"
      ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
    'word/document.xml': `<w:document xmlns:w="${OFFICE}/wordprocessingml/2006/main">
      <w:body><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:body></w:document>`,
    ...otherFiles,
  });

export const pptx = (text: string) =>
  zip({
    'ppt/presentation.xml': '<p:presentation/>',
    'ppt/slides/slide1.xml': `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`,
  });

export const odt = (content: string, manifest = '') =>
  zip({
    mimetype: Buffer.from('application/vnd.oasis.opendocument.text'),
    'content.xml': `<office:text><text:p>${content}</text:p></office:text>`,
    'META-INF/manifest.xml': manifest,
  });

const rowOf = (cells: string | string[], index: number) =>
  `<row r="${index + 1}">${[cells]
    .flat()
    .map((text, at) => `<c r="${'ABCDEFGH'[at]}${index + 1}" t="inlineStr"><is><t>${text}</t></is></c>`)
    .join('')}</row>`;

export const xlsx = (...rows: (string | string[])[]) =>
  zip({
    'xl/workbook.xml': `<workbook xmlns:r="${OFFICE}/officeDocument/2006/relationships">
      <sheets><sheet name="Costs" sheetId="1" r:id="one"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="one" Target="worksheets/sheet1.xml"
      Type="${OFFICE}/officeDocument/2006/relationships/worksheet"/></Relationships>`,
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData>${rows.map(rowOf).join('')}</sheetData></worksheet>`,
  });

function pdfOf(stream: Buffer, filter: string, trailer = '', more: Record<string, string> = {}): Buffer {
  const { catalog = '', resources = '', objects = '' } = more;
  const head = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R${catalog}>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
  /Resources<<${resources}/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length ${stream.length}/Filter[${filter}]>> stream\n`;
  return Buffer.concat([
    Buffer.from(head),
    stream,
    Buffer.from(`\nendstream endobj\n${objects}\ntrailer <</Root 1 0 R${trailer}>>\n%%EOF`, 'latin1'),
  ]);
}

export const pdf = (text: string, trailer = '') =>
  pdfOf(deflateSync(`BT /F 12 Tf 50 700 Td (${text}) Tj ET`), '/FlateDecode', trailer);

const KEY = `<${'ab'.repeat(32)}>`;
export const encryptedPdf = () =>
  pdf('secret', `/ID[<ab><ab>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${KEY}/U${KEY}>>`);

/** A few hundred bytes that unpack to four gigabytes. Each pair of bytes in the run-length layer stands for 128. */
export const endlessPdf = () =>
  pdfOf(
    deflateSync(deflateSync(Buffer.alloc(2 ** 26, Buffer.from([129, 32])))),
    '/FlateDecode/FlateDecode/RunLengthDecode',
  );

const showing = (text: string) => `BT /F 12 Tf 50 700 Td (${text}) Tj ET`;

/** A form in which a name was typed and a unit picked, and which holds an XML file. */
export const formPdf = (typed: string, picked: string, xml: string) =>
  pdfOf(Buffer.from(showing('Payee')), '', '', {
    catalog:
      '/AcroForm<</Fields[5 0 R 6 0 R]>>/Names<</EmbeddedFiles<</Names[(data.xml)<</F(data.xml)/EF<</F 7 0 R>>>>]>>>>',
    objects: `5 0 obj <</Subtype/Widget/FT/Tx/T(payee)/V(${typed})/Rect[0 0 9 9]>> endobj
6 0 obj <</Subtype/Widget/FT/Ch/T(unit)/V(2)/Opt[[(1)(Unpicked)][(2)(${picked})]]/Rect[0 0 9 9]>> endobj
7 0 obj <</Length ${xml.length}>> stream\n${xml}\nendstream endobj`,
  });

/** A picture of the lines "Lakeside guesthouse", "Two nights with breakfast" and "Total 184.00 EUR". */
export const receiptPng = () => readFileSync(new URL('receipt.png', import.meta.url));

/** That picture on a page, below a line of real text. A PDF takes a PNG's compressed rows as they are. */
export function scannedPdf(stamp: string): Buffer {
  const png = receiptPng();
  const at = png.indexOf('IDAT');
  const rows = png.toString('latin1', at + 4, at + 4 + png.readUInt32BE(at - 4));
  return pdfOf(Buffer.from(`${showing(stamp)} 600 0 0 200 0 400 cm /Scan Do`), '', '', {
    resources: '/XObject<</Scan 5 0 R>>',
    objects: `5 0 obj <</Subtype/Image/Width 900/Height 300/BitsPerComponent 8/ColorSpace/DeviceGray/Length ${rows.length}
      /Filter/FlateDecode/DecodeParms<</Predictor 15/Columns 900>>>> stream\n${rows}\nendstream endobj`,
  });
}
