import type { AnyNode } from 'acorn';
import type { MaybeScript } from '../table/scripts/read.ts';

/** What is certain whenever a row's condition holds. Any other test in it is taken as possibly true. */
export interface Guards {
  verified: boolean;
  byCreator: boolean;
  notByCreator: boolean;
  /** The names that the actor cannot have changed. */
  unchanged: 'all' | string[];
}

/** One spelling for the few kinds of expression that guards are made of. */
function spell(node: AnyNode, depth = 5): string {
  const inner = (child: AnyNode) => (depth > 0 ? spell(child, depth - 1) : '?');
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'Literal') return /^(?:string|number)$/.test(typeof node.value) ? JSON.stringify(node.value) : '?';
  if (node.type === 'MemberExpression' && !node.computed) return `${inner(node.object)}.${inner(node.property)}`;
  if (node.type === 'CallExpression') return `${inner(node.callee)}(${node.arguments.map(inner).join()})`;
  if (node.type === 'UnaryExpression') return `(${node.operator} ${inner(node.argument)})`;
  if (node.type !== 'BinaryExpression' || !/^[=!]==?$/.test(node.operator)) return '?';
  return `(${[inner(node.left), inner(node.right)].sort().join(` ${node.operator.slice(0, 2)} `)})`;
}

/** The tests that `&&` joins at the top of a condition. No script can hide `item` or `event` from them. */
function testsIn(condition: MaybeScript): string[] {
  const [statement] = condition?.program.body ?? [];
  // The parser was given "0," in front, so the value is the last of a sequence.
  const isSequence = statement?.type === 'ExpressionStatement' && statement.expression.type === 'SequenceExpression';
  const tests: AnyNode[] =
    isSequence && 'expressions' in statement.expression ? statement.expression.expressions.slice(-1) : [];
  for (const test of tests) {
    if (test.type === 'LogicalExpression' && test.operator === '&&') tests.push(test.left, test.right);
  }
  return tests.map((test) => spell(test));
}

const EXCLUDES = /^\(! event\.changed\.includes\(("(?:[^"\\]|\\.)*")\)\)$/;

export function guardsOf(condition: MaybeScript): Guards {
  const tests = testsIn(condition);
  const changesNothing = tests.includes('(0 == event.changed.length)') || tests.includes('(! event.changed.length)');
  const excluded = tests.flatMap((test) => EXCLUDES.exec(test)?.[1] ?? []);
  return {
    verified: tests.includes('event.verified'),
    byCreator: tests.includes('(event.actor == item.createdBy)'),
    notByCreator: tests.includes('(event.actor != item.createdBy)'),
    unchanged: changesNothing ? 'all' : excluded.map((name) => JSON.parse(name) as string),
  };
}
