import {
  Background,
  BaseEdge,
  ConnectionLineType,
  ConnectionMode,
  EdgeLabelRenderer,
  getViewportForBounds,
  Handle,
  MarkerType,
  Panel,
  Position,
  ReactFlow,
  useReactFlow,
  type Edge,
  type EdgeProps,
  type Node,
  type NodeProps,
  type OnConnectEnd,
} from '@xyflow/react';
import { CircleCheck, MapPin, Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import { useCallback, useEffect, useMemo, useRef, useState, type ComponentProps } from 'react';
import { IconButton } from '../../../ui/button.tsx';
import { useDesigner } from '../context.ts';
import { problemsAt } from '../draft/problems.ts';
import { ProblemMark } from '../problem-list.tsx';
import { layOut, pathThrough, type Arrow, type Box, type Chart, type RowLabel } from './layout.ts';
import '@xyflow/react/base.css';

type BoxNode = Node<{ box: Box }>;
type ArrowEdge = Edge<{ arrow: Arrow }>;

function RowButton({ tag: { index, name, trigger }, ...rest }: { tag: RowLabel } & ComponentProps<'button'>) {
  const { selection, select, problems, played } = useDesigner();
  return (
    <button
      type="button"
      title={`${name}: ${trigger}`}
      aria-pressed={selection.row === index}
      data-fired={played?.rows.includes(index)}
      onClick={() => select({ row: index })}
      {...rest}
    >
      <b className="truncate">
        <ProblemMark problems={problemsAt(problems, `/rows/${index}`)} />
        {name}
      </b>{' '}
      <span className="truncate">{trigger}</span>
    </button>
  );
}

/** The whole box is a handle, so that a transition can be dragged from any part of it. */
function BoxShape({ data: { box } }: NodeProps<BoxNode>) {
  const { selection, select, played } = useDesigner();
  const { kind, name, inside, more } = box;
  const isState = kind === 'state' || kind === 'final';
  const isCurrent = isState && played?.state === name;
  return (
    <Handle
      type="source"
      position={Position.Bottom}
      isConnectable={kind !== 'deleted'}
      className="box"
      data-kind={kind}
      data-current={isCurrent}
    >
      {isState ? (
        <button
          type="button"
          className="box-head"
          title={name}
          aria-pressed={selection.state === name}
          onClick={() => select({ state: name })}
        >
          {isCurrent && <MapPin size={14} role="img" aria-label="The item is here:" />}
          <span className="truncate">{name}</span>
          {kind === 'final' && <CircleCheck size={14} role="img" aria-label="(final)" />}
        </button>
      ) : (
        <div className="box-head">{name}</div>
      )}
      {inside.length > 0 && (
        <div className="box-rows">
          {inside.map((tag) => (
            <RowButton key={tag.index} tag={tag} />
          ))}
          {more > 0 && <span className="muted">and {more} more</span>}
        </div>
      )}
    </Handle>
  );
}

function ArrowShape({ data, markerEnd }: EdgeProps<ArrowEdge>) {
  const { selection, played } = useDesigner();
  const { arrow } = data!;
  const { index, points, x, y, width, height } = arrow;
  const isLit = selection.row === index || played?.rows.includes(index);
  return (
    <>
      <BaseEdge path={pathThrough(points)} markerEnd={markerEnd} className={isLit ? 'lit' : undefined} />
      <EdgeLabelRenderer>
        <RowButton
          tag={arrow}
          className="arrow-label nopan"
          style={{ left: x - width / 2, top: y - height / 2, width, height }}
        />
      </EdgeLabelRenderer>
    </>
  );
}

const NODE_TYPES = { box: BoxShape };
const EDGE_TYPES = { arrow: ArrowShape };
const MARKER = {
  type: MarkerType.ArrowClosed,
  width: 18,
  height: 18,
  markerUnits: 'userSpaceOnUse',
  color: 'var(--muted)',
};
const MIN_ZOOM = 0.15;

function flowOf(chart: Chart) {
  const size = layOut(chart);
  const nodes = chart.boxes.map((box): BoxNode => {
    const { id, x, y, width, height } = box;
    const position = { x: x - width / 2, y: y - height / 2 };
    return { id, type: 'box', position, width, height, measured: { width, height }, data: { box } };
  });
  const edges = chart.arrows.map((arrow, number): ArrowEdge => {
    const { from, to, name } = arrow;
    const ariaLabel = `${name}, from ${from.name} to ${to.name}`;
    return {
      id: `arrow${number}`,
      type: 'arrow',
      source: from.id,
      target: to.id,
      markerEnd: MARKER,
      ariaLabel,
      data: { arrow },
    };
  });
  return { ...size, nodes, edges };
}

interface CanvasProps {
  chart: Chart;
  /** `to` is undefined where the drag ended on no box. */
  onDrag(this: void, from: Box, to: Box | undefined): void;
}

export function Canvas({ chart, onDrag }: CanvasProps) {
  const { select } = useDesigner();
  const { nodes, edges, width, height } = useMemo(() => flowOf(chart), [chart]);
  const { setViewport, zoomIn, zoomOut, viewportInitialized } = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);

  const fit = useCallback(() => {
    const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
    void setViewport(
      getViewportForBounds({ x: 0, y: 0, width, height }, clientWidth, clientHeight, MIN_ZOOM, 1.1, '20px'),
    );
  }, [width, height, setViewport]);
  // The diagram is fitted to the frame until the author pans or zooms.
  const [isMoved, setMoved] = useState(false);
  useEffect(() => {
    const observer = new ResizeObserver(fit);
    if (viewportInitialized && !isMoved) observer.observe(frame.current!);
    return () => observer.disconnect();
  }, [viewportInitialized, isMoved, fit]);

  function zoom(change: typeof zoomIn): void {
    setMoved(true);
    void change();
  }

  const endDrag: OnConnectEnd = (event, { fromNode }) => {
    const { clientX, clientY } = 'changedTouches' in event ? event.changedTouches[0]! : event;
    const under = document.elementFromPoint(clientX, clientY);
    const ids = [fromNode?.id, under?.closest<HTMLElement>('.react-flow__node')?.dataset.id];
    const [from, to] = ids.map((id) => chart.boxes.find((box) => box.id === id));
    if (from && from !== to && frame.current?.contains(under)) onDrag(from, to);
  };

  return (
    <div ref={frame} className="canvas">
      <ReactFlow
        aria-label="State diagram"
        {...{ nodes, edges }}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        connectionMode={ConnectionMode.Loose}
        connectionLineType={ConnectionLineType.Straight}
        connectionDragThreshold={6}
        connectOnClick={false}
        onConnectEnd={endDrag}
        onEdgeClick={(_, { data }) => select({ row: data?.arrow.index })}
        onMove={(event) => event && setMoved(true)}
        onPaneClick={() => select({})}
        // The buttons inside nodes and edges take the focus instead.
        nodesFocusable={false}
        edgesFocusable={false}
        nodesDraggable={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        zoomOnScroll={false}
        zoomOnDoubleClick={false}
        preventScrolling={false}
        minZoom={MIN_ZOOM}
      >
        <Background gap={20} color="var(--line-strong)" />
        <Panel position="top-right" className="canvas-zoom">
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => zoom(zoomIn)} />
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => zoom(zoomOut)} />
          <IconButton icon={Maximize} label="Show it all" onClick={() => setMoved(false)} />
        </Panel>
      </ReactFlow>
    </div>
  );
}
