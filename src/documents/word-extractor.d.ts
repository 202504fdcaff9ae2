declare module 'word-extractor' {
  type Part = 'Body' | 'Headers' | 'Footnotes' | 'Endnotes' | 'Annotations' | 'Textboxes';

  export default class WordExtractor {
    extract(bytes: Buffer): Promise<Record<`get${Part}`, () => string>>;
  }
}
