import { extractText } from '../../src/documents/text.ts';
import { docx, xlsx } from './sample-files.ts';

const textOf = async (file: Buffer) =>
  (await extractText(file, { declaration: async () => ({}) } as never)).text.trim();

test('a long docx keeps every character', async () => {
  const text = 'Grüße 請求書 '.repeat(2000).trim();
  expect(await textOf(docx(text))).toBe(text);
});

test('a docx that ends with an embedded workbook is read as the document', async () => {
  expect(await textOf(docx('See the chart', { 'word/embeddings/chart.xlsx': xlsx('Costs') }))).toBe('See the chart');
});
