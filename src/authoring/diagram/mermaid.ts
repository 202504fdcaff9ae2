import type { Caption } from './captions.ts';
import { chartOf, type Box } from './chart.ts';

/** Mermaid finds syntax, Markdown and HTML in labels, and takes "direction LR" anywhere in a line for an order. */
const escaped = (text: string) =>
  text.replace(
    /[^\p{L}\p{N} ,.()“”…-]|(?<=direction) |^[-.)]|(?<=^\d+)[.)]|-(?=-)/giu,
    (one) => `#${one.codePointAt(0)};`,
  );

const captionText = ({ name, trigger }: Caption) => escaped(`${name} (${trigger.join(', ')})`);
const reference = ({ kind, id }: Box) => (kind === 'start' ? '[*]' : id);

function boxLines({ id, kind, name, inside }: Box): string[] {
  if (kind === 'start') return [];
  return [
    `state "${escaped(name)}" as ${id}`,
    ...inside.map((caption) => `${id} : ${captionText(caption)}`),
    ...(kind === 'any' || kind === 'deleted' ? [`class ${id} notAState`] : []),
  ];
}

/** The table as a Mermaid state diagram. */
export function drawMermaid(table: unknown): string {
  const { boxes, arrows } = chartOf(table);
  const lines = [
    ...(boxes.some(({ kind }) => kind === 'any' || kind === 'deleted')
      ? ['classDef notAState stroke-dasharray:4']
      : []),
    ...boxes.flatMap(boxLines),
    ...arrows.map(
      ({ from, to, captions }) => `${reference(from)} --> ${to.id} : ${captions.map(captionText).join('<br>')}`,
    ),
    ...boxes.filter(({ kind }) => kind === 'final').map(({ id }) => `${id} --> [*]`),
  ];
  return `stateDiagram-v2\n${lines.map((line) => `  ${line}\n`).join('')}`;
}
