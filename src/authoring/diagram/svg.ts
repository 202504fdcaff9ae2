import { Graph, layout } from '@dagrejs/dagre';
import { outlineCaptionOf, visible, type Caption } from './captions.ts';
import { chartOf, type Arrow, type Box } from './chart.ts';

export const STYLES = {
  title: { size: 15, height: 22, attributes: 'font-weight="bold" fill="#14202e"' },
  name: { size: 12, height: 19, attributes: 'font-weight="bold" fill="#14202e"' },
  trigger: { size: 11, height: 14, attributes: 'fill="#4b5a6b"' },
};

export interface Line {
  text: string;
  style: keyof typeof STYLES;
}

/** A word of more than this many characters is broken too. */
const LINE = /\S.{0,33}(?= |$)|\S{34}/gu;

export const wrapped = (text: string, style: Line['style']): Line[] =>
  (text.match(LINE) ?? []).map((part) => ({ text: part, style }));

export const captionLines = (captions: Caption[]): Line[] =>
  captions.flatMap(({ name, trigger }) => [
    ...wrapped(name, 'name'),
    ...trigger.flatMap((phrase) => wrapped(phrase, 'trigger')),
  ]);

/** There is no font to measure, so these are Helvetica's widths in em, rounded up. */
function widthOf(character: string): number {
  if (/[ijlft.,:;'!|() ]/.test(character)) return 0.32;
  if (/[mwMW@%…\u2E80-\u{10FFFF}]/u.test(character)) return 1;
  return /\p{Lu}/u.test(character) ? 0.74 : 0.58;
}

function lineWidth({ text, style }: Line): number {
  const ems = Array.from(text, widthOf).reduce((sum, width) => sum + width, 0);
  return Math.ceil(ems * STYLES[style].size * (style === 'trigger' ? 1 : 1.08));
}

export const sizeOf = (lines: Line[]): { width: number; height: number } => ({
  width: lines.reduce((widest, line) => Math.max(widest, lineWidth(line)), 0),
  height: lines.reduce((sum, { style }) => sum + STYLES[style].height, 0),
});

const INK = '#5b6b7d';
const PADDING = 8;
const START_RADIUS = 8;

const PAINT: Record<Box['kind'], string> = {
  start: `fill="${INK}"`,
  state: 'fill="#eaf2fc" stroke="#3a6ea8" stroke-width="1.5"',
  final: `fill="#f1f3f5" stroke="${INK}" stroke-width="1.5"`,
  any: `fill="#fff" stroke="${INK}" stroke-dasharray="5 4"`,
  deleted: `fill="#fff" stroke="${INK}" stroke-dasharray="2 3"`,
};

const CURRENT = 'fill="#c4ebdf" stroke="#0f6b5c" stroke-width="3.5"';

const escaped = (text: string) => text.replace(/[&<>]/g, (one) => `&#${one.charCodeAt(0)};`);
const round = (value: number) => Math.round(value * 10) / 10;
const pair = ({ x, y }: Point) => `${round(x)},${round(y)}`;

interface Point {
  x: number;
  y: number;
}

/** Dagre is given a size, and adds the centre and, for an arrow, the points that it passes. */
type Place = Partial<Point> & { width: number; height: number; points?: Point[] };

const rectangle = ({ x = 0, y = 0, width, height }: Place, paint: string, inset = 0) =>
  `<rect x="${round(x - width / 2 + inset)}" y="${round(y - height / 2 + inset)}" ` +
  `width="${width - 2 * inset}" height="${height - 2 * inset}" rx="${START_RADIUS - inset}" ${paint}/>`;

function texts(lines: Line[], x: number, top: number): string[] {
  let bottom = top;
  return lines.map(({ text, style }) => {
    const { size, height, attributes } = STYLES[style];
    const baseline = (bottom += height) - size * 0.3;
    return `<text x="${round(x)}" y="${round(baseline)}" font-size="${size}" ${attributes}>${escaped(text)}</text>`;
  });
}

function boxSize({ kind, name, inside }: Box): Place {
  if (kind === 'start') return { width: 2 * START_RADIUS, height: 2 * START_RADIUS };
  const { width, height } = sizeOf([...wrapped(name, 'title'), ...captionLines(inside)]);
  return { width: Math.max(110, width + 4 * PADDING), height: height + (inside.length ? 3.5 : 2) * PADDING };
}

function drawBox({ kind, name, inside }: Box, place: Place, isCurrent: boolean): string[] {
  const outline = rectangle(place, isCurrent ? CURRENT : PAINT[kind]);
  if (kind === 'start') return [outline];
  const { x = 0, y = 0, width, height } = place;
  const title = wrapped(name, 'title');
  const top = y - height / 2 + PADDING;
  const rule = top + sizeOf(title).height + PADDING / 2;
  return [
    outline,
    ...(kind === 'final' ? [rectangle(place, `fill="none" stroke="${INK}"`, 3.5)] : []),
    ...texts(title, x, top),
    ...(inside.length
      ? [`<path d="M${pair({ x: x - width / 2 + PADDING, y: rule })}h${width - 2 * PADDING}" stroke="#b9c6d4"/>`]
      : []),
    ...texts(captionLines(inside), x, rule + PADDING * 0.75),
  ];
}

function labelSize({ captions }: Arrow): Place {
  const { width, height } = sizeOf(captionLines(captions));
  return { width: width + PADDING, height: height + PADDING / 2 };
}

/** Each corner is rounded, from the middle of one stretch to the middle of the next. */
function drawLine({ points = [] }: Place): string {
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? 'L' : 'M'}${pair(point)}`;
    const halfway = (other: Point) => pair({ x: (point.x + other.x) / 2, y: (point.y + other.y) / 2 });
    return `L${halfway(before)}Q${pair(point)} ${halfway(after)}`;
  });
  return `<path d="${steps.join('')}" fill="none" stroke="${INK}" stroke-width="1.3" marker-end="url(#head)"/>`;
}

function drawLabel({ captions }: Arrow, place: Place): string[] {
  const { x = 0, y = 0, height } = place;
  return [rectangle(place, 'fill="#fff"'), ...texts(captionLines(captions), x, y - height / 2 + PADDING / 4)];
}

/**
 * The table as a picture that stands alone: no script, style sheet or link. Given an item's state, it is only an
 * outline, with that state marked.
 */
export function drawSvg(table: unknown, state?: string): string {
  const { title, boxes, arrows } = state === undefined ? chartOf(table) : chartOf(table, outlineCaptionOf);
  const isCurrent = ({ kind, name }: Box) => (kind === 'state' || kind === 'final') && name === visible(state ?? '');
  const graph = new Graph();
  graph.setGraph({ nodesep: 36, edgesep: 18, ranksep: 64, marginx: 20, marginy: 20 });
  for (const box of boxes) graph.setNode(box.id, boxSize(box));
  for (const arrow of arrows) graph.setEdge(arrow.from.id, arrow.to.id, { ...labelSize(arrow), labelpos: 'c' });
  if (boxes.length) layout(graph);

  const edgeOf = ({ from, to }: Arrow) => graph.edge(from.id, to.id);
  const [width, height] = [graph.graph().width, graph.graph().height].map((length = 1) => Math.ceil(length));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" ` +
      'role="img" font-family="Helvetica, Arial, sans-serif" text-anchor="middle">',
    `<title>${escaped(title)}</title>`,
    '<marker id="head" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="7" markerHeight="7" orient="auto">' +
      `<path d="M0,0L10,5L0,10z" fill="${INK}"/></marker>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...boxes.flatMap((box) => drawBox(box, graph.node(box.id), isCurrent(box))),
    ...arrows.map((arrow) => drawLine(edgeOf(arrow))),
    ...arrows.flatMap((arrow) => drawLabel(arrow, edgeOf(arrow))),
    '</svg>\n',
  ].join('\n');
}
