import { getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { Failure } from './terminal.ts';

const SYNTAX_FAULTS: Record<string, string> = {
  InvalidSymbol: 'this is not JSON; put names and text in straight double quotes',
  InvalidCharacter: 'text cannot hold a tab or control character; write it as an escape, such as \\t',
  InvalidEscapeCharacter: 'this text holds an unknown escape; write a backslash as \\\\',
  UnexpectedEndOfString: 'this text does not end on its line; close the quote, or write a list of lines',
  EndOfFileExpected: 'there is more after the end of the JSON; check the braces',
};

/** "CommaExpected" becomes "comma expected". */
function syntaxFault({ error }: ParseError): string {
  const code = printParseErrorCode(error);
  return SYNTAX_FAULTS[code] ?? code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
}

const keyOf = (property: Node): string => String(property.children?.[0]?.value);

/** Parses JSON that may have comments and trailing commas, and can give the line and column of any value. */
export class JsonDocument {
  readonly value: unknown;
  readonly #name: string;
  readonly #text: string;
  readonly #root: Node;

  constructor(name: string, text: string) {
    this.#name = name;
    this.#text = text;
    try {
      this.#root = this.#parse();
      this.#refuseSilentLosses(this.#root);
      this.value = getNodeValue(this.#root);
    } catch (error) {
      throw error instanceof RangeError ? this.#fault(0, 'it is nested too deeply') : error;
    }
  }

  /** Returns NAME:LINE:COLUMN for a JSON Pointer (RFC 6901), or for as much of it as exists. */
  placeOf(pointer: string): string {
    let node = this.#root;
    let { offset } = node;
    for (const step of pointer.split('/').slice(1)) {
      const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
      const child = node.children?.find((one, index) => (node.type === 'object' ? keyOf(one) : String(index)) === key);
      if (!child) break;
      offset = child.offset;
      node = (child.type === 'property' && child.children?.[1]) || child;
    }
    return this.#placeAt(offset);
  }

  #parse(): Node {
    const errors: ParseError[] = [];
    const root = parseTree(this.#text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    // Later errors mostly follow from the first.
    if (errors[0]) throw this.#fault(errors[0].offset, syntaxFault(errors[0]));
    if (!root) throw this.#fault(0, 'it is empty');
    return root;
  }

  #refuseSilentLosses({ type, value, offset, children = [] }: Node): void {
    if (type === 'number' && Math.abs(value as number) > Number.MAX_SAFE_INTEGER) {
      throw this.#fault(offset, 'this number is too large to keep exactly; write it as text');
    }
    const keys = new Set<string>();
    for (const child of children) {
      if (type === 'object') {
        const key = keyOf(child);
        if (keys.has(key)) throw this.#fault(child.offset, `"${key}" is given twice; remove one`);
        keys.add(key);
      }
      this.#refuseSilentLosses(child);
    }
  }

  #fault(offset: number, message: string): Failure {
    return new Failure(`${this.#placeAt(offset)}: ${message}`);
  }

  #placeAt(offset: number): string {
    const lines = this.#text.slice(0, offset).split(/\r\n?|\n/);
    return `${this.#name}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  }
}
