import { parse, tokTypes, type Expression, type Program, type Token } from 'acorn';
import { checkScript } from '../../engine/table/check-scripts.ts';

type ScriptKind = 'expression' | 'action';

const BASIC_WORD = /^(?:True|False|TRUE|FALSE|Nothing|Empty|Null|Not|NOT|WorkflowSession|AuditTrail|vb[A-Z]\w*)$/;

const OTHER_MEANINGS = new Map([
  ['&', '"&" joins texts in VBScript and bits in JavaScript; write "+"'],
  ['^', '"^" is a power in VBScript and works on bits in JavaScript; write "**"'],
]);

function assigns(test: Expression): boolean {
  if (test.type === 'LogicalExpression') return assigns(test.left) || assigns(test.right);
  return test.type === 'UnaryExpression' ? assigns(test.argument) : test.type === 'AssignmentExpression';
}

function parsed(text: string, kind: ScriptKind) {
  const code = kind === 'expression' ? `0,${text}` : text;
  const tokens: Token[] = [];
  const allowances = { allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true };
  const program = parse(code, { ecmaVersion: 'latest', onToken: tokens, ...allowances });
  const words = tokens.map(({ start, end }) => code.slice(start, end));
  const isProperty = (i: number) => words[i - 1] === '.' || words[i - 1] === '?.' || words[i + 1] === ':';
  const wordsOf = (...types: Token['type'][]) =>
    words.filter((_, i) => types.includes(tokens[i]!.type) && !isProperty(i));
  return { program, wordsOf };
}

const expressionsOf = ({ body }: Program): Expression[] =>
  body
    .flatMap((statement) => (statement.type === 'ExpressionStatement' ? statement.expression : []))
    .flatMap((whole) => (whole.type === 'SequenceExpression' ? whole.expressions : whole));

export interface Verdict {
  /** Why the script cannot be taken as it is. */
  fault?: string;
  /** Names that it needs from a common script, if it comes from Exchange. */
  needs?: string[];
}

/** Only in a file from Exchange is what is valid and usual in both languages taken for VBScript. */
export function judgeScript(text: string, kind: ScriptKind, isExchange: boolean): Verdict {
  const [finding] = checkScript(text, kind, '', true);
  if (finding) return { fault: `this is not JavaScript (${finding.message.replace(/; [^;]*$/, '')}); rewrite it` };
  const { program, wordsOf } = parsed(text, kind);
  const expressions = expressionsOf(program);
  if (kind === 'expression' && expressions.some(assigns)) {
    return { fault: '"=" compares in VBScript and assigns in JavaScript; write "==="' };
  }
  const names = [...new Set(wordsOf(tokTypes.name))];
  const word = names.find((name) => BASIC_WORD.test(name));
  if (word) return { fault: `"${word}" is VBScript's or Exchange's, and unknown here; rewrite it` };
  if (!isExchange) return {};

  const [operator = ''] = wordsOf(tokTypes.bitwiseAND, tokTypes.bitwiseXOR);
  if (operator) return { fault: OTHER_MEANINGS.get(operator) };
  if (expressions.some(({ type }) => type === 'Identifier' || (type === 'MemberExpression' && kind === 'action'))) {
    return { fault: 'a bare name is a call in VBScript, but not in JavaScript; add "()"' };
  }
  return { needs: names.filter((name) => /^\p{Lu}/u.test(name) && !(name in globalThis)) };
}
