import type { Caption } from './captions.ts';
import { chartOf, type ChartNode } from './chart.ts';

/** Mermaid reads its own syntax, Markdown and HTML in labels, and obeys "direction LR" anywhere in a line. */
const escaped = (text: string) =>
  text.replace(
    /[^\p{L}\p{N} ,.()“”…-]|(?<=direction) |^[-.)]|(?<=^\d+)[.)]|-(?=-)/giu,
    (one) => `#${one.codePointAt(0)};`,
  );

const captionText = ({ name, trigger }: Caption) => escaped(`${name} (${trigger.join(', ')})`);
const isNotAState = ({ kind }: ChartNode) => kind === 'any' || kind === 'deleted';
const reference = ({ kind, id }: ChartNode) => (kind === 'start' ? '[*]' : id);

function nodeLines(node: ChartNode): string[] {
  const { id, kind, name, inside } = node;
  if (kind === 'start') return [];
  return [
    `state "${escaped(name)}" as ${id}`,
    ...inside.map((caption) => `${id} : ${captionText(caption)}`),
    ...(isNotAState(node) ? [`class ${id} notAState`] : []),
  ];
}

/** The table as a Mermaid state diagram. */
export function drawMermaid(table: unknown): string {
  const { nodes, edges } = chartOf(table);
  const lines = [
    ...(nodes.some(isNotAState) ? ['classDef notAState stroke-dasharray:4'] : []),
    ...nodes.flatMap(nodeLines),
    ...edges.map(
      ({ from, to, captions }) => `${reference(from)} --> ${to.id} : ${captions.map(captionText).join('<br>')}`,
    ),
    ...nodes.filter(({ kind }) => kind === 'final').map(({ id }) => `${id} --> [*]`),
  ];
  return `stateDiagram-v2\n${lines.map((line) => `  ${line}\n`).join('')}`;
}
