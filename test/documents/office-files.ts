import { zip as zipOf } from './sample-files.ts';

/** A ZIP file without compression. */
export const zip = (files: Record<string, string | Buffer>): Buffer =>
  zipOf(Object.fromEntries(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)])));

const OASIS = 'urn:oasis:names:tc:opendocument:xmlns';
const ODF_NAMES = [
  ...['office', 'text', 'table', 'style', 'form'].map((name) => `xmlns:${name}="${OASIS}:${name}:1.0"`),
  `xmlns:draw="${OASIS}:drawing:1.0" xmlns:svg="${OASIS}:svg-compatible:1.0" xmlns:of="${OASIS}:of:1.2"`,
  'xmlns:xlink="http://www.w3.org/1999/xlink"',
].join(' ');

export function odf(kind: 'text' | 'spreadsheet' | 'presentation', body: string, styles = ''): Buffer {
  const type = `application/vnd.oasis.opendocument.${kind}`;
  return zip({
    mimetype: type,
    'content.xml': `<office:document-content ${ODF_NAMES} office:version="1.2">
      <office:automatic-styles>${styles}</office:automatic-styles>
      <office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
    'META-INF/manifest.xml': `<m:manifest xmlns:m="${OASIS}:manifest:1.0" m:version="1.2">
      <m:file-entry m:full-path="/" m:version="1.2" m:media-type="${type}"/>
      <m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>`,
  });
}

const OOXML = 'http://schemas.openxmlformats.org';
const RELATION = `${OOXML}/officeDocument/2006/relationships`;
const relations = (list: string) =>
  `<Relationships xmlns="${OOXML}/package/2006/relationships">${list}</Relationships>`;

/** `links`: outside targets, which the body names as r0, r1 and so on. */
export function docx(body: string, links: [type: string, target: string][] = []): Buffer {
  const main = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml';
  const link = ([type, target]: string[], index: number) =>
    `<Relationship Id="r${index}" Type="${RELATION}/${type}" Target="${target}" TargetMode="External"/>`;
  return zip({
    '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Override PartName="/word/document.xml" ContentType="${main}"/></Types>`,
    '_rels/.rels': relations(`<Relationship Id="r" Type="${RELATION}/officeDocument" Target="word/document.xml"/>`),
    'word/_rels/document.xml.rels': relations(links.map(link).join('')),
    'word/document.xml': `<w:document xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:r="${RELATION}"
      xmlns:a="${OOXML}/drawingml/2006/main" xmlns:wp="${OOXML}/drawingml/2006/wordprocessingDrawing"
      xmlns:pic="${OOXML}/drawingml/2006/picture" xmlns:v="urn:schemas-microsoft-com:vml"
      xmlns:o="urn:schemas-microsoft-com:office:office"><w:body>${body}</w:body></w:document>`,
  });
}

export const paragraph = (text: string) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;

/** One red pixel. */
export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC',
  'base64',
);

/** Documents that say "Own words", and link in each way that their format has to a text and a picture in each place. */
export function linkingDocuments(places: string[]): Record<string, Buffer> {
  const each = (make: (place: string, index: number) => string) => places.map(make).join('');
  const href = (url: string) => `xlink:href="${url}" xlink:type="simple" xlink:show="embed" xlink:actuate="onLoad"`;
  const frame = (inner: string) => `<draw:frame svg:width="4cm" svg:height="2cm">${inner}</draw:frame>`;
  const svg = (at: string) => `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
    width="9" height="9"><image width="9" height="9" xlink:href="${at}/secret.png"/></svg>`;
  const frames = each((at) =>
    [
      frame(`<draw:image ${href(`${at}/secret.png`)}/>`),
      frame(`<draw:object ${href(`${at}/secret.odt`)}/>`),
      frame(`<draw:object ${href(`${at}/secret.txt`)}/>`),
      frame(`<draw:image><office:binary-data>${btoa(svg(at))}</office:binary-data></draw:image>`),
      frame(`<draw:floating-frame ${href(`${at}/secret.txt`)}/>`),
    ].join(''),
  );
  const backgrounds = each(
    (at, n) => `<style:style style:name="P${n}" style:family="paragraph"><style:paragraph-properties>
      <style:background-image ${href(`${at}/secret.png`)}/></style:paragraph-properties></style:style>`,
  );
  const sections = each(
    (at, n) => `<text:p text:style-name="P${n}">.</text:p><text:section text:name="S${n}">
      <text:section-source xlink:href="${at}/secret.txt" text:filter-name="Text"/><text:p/></text:section>`,
  );
  const cell = (formula: string) =>
    `<table:table-row><table:table-cell table:formula="of:=${formula}"/></table:table-row>`;
  const cells = each(
    (at) => cell(`COM.MICROSOFT.WEBSERVICE(&quot;${at}/secret.txt&quot;)`) + cell(`['${at}/secret.csv'#$Sheet1.A1]`),
  );
  const sheets = each(
    (at, n) => `<table:table table:name="L${n}"><table:table-source xlink:href="${at}/secret.csv" table:mode="copy-all"
      table:filter-name="Text - txt - csv (StarCalc)"/><table:table-row><table:table-cell/></table:table-row></table:table>`,
  );
  const field = (code: string) => `<w:p><w:fldSimple w:instr='${code}'><w:r><w:t>.</w:t></w:r></w:fldSimple></w:p>`;
  const pictures = each(
    (at, n) => `<w:p><w:r><w:drawing><wp:inline><wp:extent cx="900000" cy="900000"/><wp:docPr id="${n + 1}" name="p"/>
      <a:graphic><a:graphicData uri="${OOXML}/drawingml/2006/picture"><pic:pic><pic:blipFill><a:blip r:link="r${n}"/>
      </pic:blipFill><pic:spPr/></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>
      <w:p><w:r><w:pict><v:shape style="width:50pt;height:50pt"><v:imagedata r:id="r${n}"/></v:shape></w:pict></w:r></w:p>
      ${field(`INCLUDETEXT "${at}/secret.txt"`)}${field(`INCLUDEPICTURE "${at}/secret.png" \\d`)}`,
  );
  const rtfFields = each(
    (at) => `{\\field{\\*\\fldinst INCLUDEPICTURE "${at}/secret.png" \\\\d}{\\fldrslt .}}
      {\\field{\\*\\fldinst INCLUDETEXT "${at}/secret.txt"}{\\fldrslt .}}`,
  );
  const words = '<text:p>Own words</text:p>';
  return {
    'links.odt': odf('text', `${words}<text:p>${frames}</text:p>${sections}`, backgrounds),
    'links.ods': odf(
      'spreadsheet',
      `<table:table table:name="T"><table:shapes>${frames}</table:shapes>
        <table:table-row><table:table-cell>${words}</table:table-cell></table:table-row>${cells}</table:table>${sheets}`,
    ),
    'links.odp': odf(
      'presentation',
      `<draw:page>${frames}${frame(`<draw:text-box>${words}</draw:text-box>`)}</draw:page>`,
    ),
    'links.docx': docx(
      paragraph('Own words') + pictures,
      places.map((at) => ['image', `${at}/secret.png`]),
    ),
    'links.rtf': Buffer.from(`{\\rtf1 Own words\\par ${rtfFields}}`),
  };
}
