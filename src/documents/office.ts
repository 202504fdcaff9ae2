export interface Document {
  filename: string;
  contentType?: string;
  bytes: Buffer;
}

/** Converts documents with LibreOffice, where that is installed. */
export class Office {
  /** `program`: its path. Undefined: `soffice`, if that is on the PATH. */
  constructor(_program: string | undefined) {}

  async isInstalled(): Promise<boolean> {
    return false;
  }

  /** Whether it is an office document, which `convert` can take. */
  takes(_document: Omit<Document, 'bytes'>): boolean {
    return false;
  }

  /** It throws a Refusal that names the cause: no LibreOffice, or a file that it cannot read in time. */
  async convert(_document: Document, _to: 'pdf' | 'xlsx'): Promise<Buffer> {
    throw new Error('not built');
  }

  async close(): Promise<void> {}
}
