// Tiny documents, made here so that what they say can be read beside the tests.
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

export const xlsx = (text: string) =>
  zip({
    'xl/workbook.xml': `<workbook xmlns:r="${OFFICE}/officeDocument/2006/relationships">
      <sheets><sheet name="Costs" sheetId="1" r:id="one"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="one" Target="worksheets/sheet1.xml"
      Type="${OFFICE}/officeDocument/2006/relationships/worksheet"/></Relationships>`,
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData><row r="1">
      <c r="A1" t="inlineStr"><is><t>${text}</t></is></c></row></sheetData></worksheet>`,
  });

function pdfOf(stream: Buffer, filter: string, trailer = ''): Buffer {
  const head = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
  /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length ${stream.length}/Filter[${filter}]>> stream\n`;
  return Buffer.concat([
    Buffer.from(head),
    stream,
    Buffer.from(`\nendstream endobj\ntrailer <</Root 1 0 R${trailer}>>\n%%EOF`),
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
