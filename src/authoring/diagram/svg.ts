import { Graph, layout } from '@dagrejs/dagre';
import { outlineCaptionOf, printable, type Caption } from './captions.ts';
import { chartOf, type ChartEdge, type ChartNode } from './chart.ts';

const STYLES = {
  title: { size: 15, height: 22, attributes: 'font-weight="bold" fill="#14202e"' },
  name: { size: 12, height: 19, attributes: 'font-weight="bold" fill="#14202e"' },
  trigger: { size: 11, height: 14, attributes: 'fill="#4b5a6b"' },
};

interface Line {
  text: string;
  style: keyof typeof STYLES;
}

/** Matches one wrapped line of up to 34 characters. A longer word is broken. */
const LINE = /\S.{0,33}(?= |$)|\S{34}/gu;

const wrapped = (text: string, style: Line['style']): Line[] =>
  (text.match(LINE) ?? []).map((part) => ({ text: part, style }));

const captionLines = (captions: Caption[]): Line[] =>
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

const sizeOf = (lines: Line[]): { width: number; height: number } => ({
  width: lines.reduce((widest, line) => Math.max(widest, lineWidth(line)), 0),
  height: lines.reduce((sum, { style }) => sum + STYLES[style].height, 0),
});

const LINE_COLOR = '#5b6b7d';
const PADDING = 8;
const START_RADIUS = 8;

const NODE_STYLES: Record<ChartNode['kind'], string> = {
  start: `fill="${LINE_COLOR}"`,
  state: 'fill="#eaf2fc" stroke="#3a6ea8" stroke-width="1.5"',
  final: `fill="#f1f3f5" stroke="${LINE_COLOR}" stroke-width="1.5"`,
  any: `fill="#fff" stroke="${LINE_COLOR}" stroke-dasharray="5 4"`,
  deleted: `fill="#fff" stroke="${LINE_COLOR}" stroke-dasharray="2 3"`,
};

const CURRENT_NODE_STYLE = 'fill="#c4ebdf" stroke="#0f6b5c" stroke-width="3.5"';

const escaped = (text: string) => text.replace(/[&<>]/g, (one) => `&#${one.charCodeAt(0)};`);
const round = (value: number) => Math.round(value * 10) / 10;
const pair = ({ x, y }: Point) => `${round(x)},${round(y)}`;

interface Point {
  x: number;
  y: number;
}

/** Dagre is given the size, and adds the centre and, for an edge, the points that it passes through. */
type Bounds = Partial<Point> & { width: number; height: number; points?: Point[] };

const rectangle = ({ x = 0, y = 0, width, height }: Bounds, paint: string, inset = 0) =>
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

function nodeSize({ kind, name, inside }: ChartNode): Bounds {
  if (kind === 'start') return { width: 2 * START_RADIUS, height: 2 * START_RADIUS };
  const { width, height } = sizeOf([...wrapped(name, 'title'), ...captionLines(inside)]);
  return { width: Math.max(110, width + 4 * PADDING), height: height + (inside.length ? 3.5 : 2) * PADDING };
}

function drawNode({ kind, name, inside }: ChartNode, bounds: Bounds, isCurrent: boolean): string[] {
  const outline = rectangle(bounds, isCurrent ? CURRENT_NODE_STYLE : NODE_STYLES[kind]);
  if (kind === 'start') return [outline];
  const { x = 0, y = 0, width, height } = bounds;
  const title = wrapped(name, 'title');
  const top = y - height / 2 + PADDING;
  const rule = top + sizeOf(title).height + PADDING / 2;
  return [
    outline,
    ...(kind === 'final' ? [rectangle(bounds, `fill="none" stroke="${LINE_COLOR}"`, 3.5)] : []),
    ...texts(title, x, top),
    ...(inside.length
      ? [`<path d="M${pair({ x: x - width / 2 + PADDING, y: rule })}h${width - 2 * PADDING}" stroke="#b9c6d4"/>`]
      : []),
    ...texts(captionLines(inside), x, rule + PADDING * 0.75),
  ];
}

function labelSize({ captions }: ChartEdge): Bounds {
  const { width, height } = sizeOf(captionLines(captions));
  return { width: width + PADDING, height: height + PADDING / 2 };
}

/** Each corner is rounded, from the middle of one segment to the middle of the next. */
function drawLine({ points = [] }: Bounds): string {
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? 'L' : 'M'}${pair(point)}`;
    const halfway = (other: Point) => pair({ x: (point.x + other.x) / 2, y: (point.y + other.y) / 2 });
    return `L${halfway(before)}Q${pair(point)} ${halfway(after)}`;
  });
  return `<path d="${steps.join('')}" fill="none" stroke="${LINE_COLOR}" stroke-width="1.3" marker-end="url(#head)"/>`;
}

function drawLabel({ captions }: ChartEdge, bounds: Bounds): string[] {
  const { x = 0, y = 0, height } = bounds;
  return [rectangle(bounds, 'fill="#fff"'), ...texts(captionLines(captions), x, y - height / 2 + PADDING / 4)];
}

/**
 * Draws the table as a self-contained SVG, with no script, style sheet or link. Given an item's state, it draws only an
 * outline and highlights that state.
 */
export function drawSvg(table: unknown, state?: string): string {
  const { title, nodes, edges } = state === undefined ? chartOf(table) : chartOf(table, outlineCaptionOf);
  const isCurrent = ({ kind, name }: ChartNode) =>
    (kind === 'state' || kind === 'final') && name === printable(state ?? '');
  const graph = new Graph();
  graph.setGraph({ nodesep: 36, edgesep: 18, ranksep: 64, marginx: 20, marginy: 20 });
  for (const node of nodes) graph.setNode(node.id, nodeSize(node));
  for (const edge of edges) graph.setEdge(edge.from.id, edge.to.id, { ...labelSize(edge), labelpos: 'c' });
  if (nodes.length) layout(graph);

  const edgeOf = ({ from, to }: ChartEdge) => graph.edge(from.id, to.id);
  const [width, height] = [graph.graph().width, graph.graph().height].map((length = 1) => Math.ceil(length));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" ` +
      'role="img" font-family="Helvetica, Arial, sans-serif" text-anchor="middle">',
    `<title>${escaped(title)}</title>`,
    '<marker id="head" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="7" markerHeight="7" orient="auto">' +
      `<path d="M0,0L10,5L0,10z" fill="${LINE_COLOR}"/></marker>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...nodes.flatMap((node) => drawNode(node, graph.node(node.id), isCurrent(node))),
    ...edges.map((edge) => drawLine(edgeOf(edge))),
    ...edges.flatMap((edge) => drawLabel(edge, edgeOf(edge))),
    '</svg>\n',
  ].join('\n');
}
