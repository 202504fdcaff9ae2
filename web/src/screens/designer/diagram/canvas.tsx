import {
  Background,
  ConnectionLineType,
  ConnectionMode,
  getViewportForBounds,
  MarkerType,
  Panel,
  ReactFlow,
  useReactFlow,
  type OnConnectEnd,
} from '@xyflow/react';
import '@xyflow/react/base.css';
import { Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import { useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { IconButton } from '../../../ui/button.tsx';
import { useDesigner } from '../context.ts';
import { layOut, type Box, type Chart } from './layout.ts';
import { ArrowShape, BoxShape, type ArrowEdge, type BoxNode } from './shapes.tsx';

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
