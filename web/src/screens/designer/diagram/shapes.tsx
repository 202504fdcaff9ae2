import { BaseEdge, EdgeLabelRenderer, Handle, Position } from '@xyflow/react';
import type { Edge, EdgeProps, Node, NodeProps } from '@xyflow/react';
import { CircleCheck, MapPin } from 'lucide-react';
import type { ComponentProps } from 'react';
import { useDesigner } from '../context.ts';
import { problemsAt } from '../draft/problems.ts';
import { ProblemMark } from '../problem-list.tsx';
import { pathThrough, type Arrow, type Box, type RowLabel } from './layout.ts';

export type BoxNode = Node<{ box: Box }>;
export type ArrowEdge = Edge<{ arrow: Arrow }>;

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
export function BoxShape({ data: { box } }: NodeProps<BoxNode>) {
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

export function ArrowShape({ data, markerEnd }: EdgeProps<ArrowEdge>) {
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
