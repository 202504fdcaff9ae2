import type { RowEvent } from '../../../../../src/model/row.ts';

export const EVENT_LABELS: Record<RowEvent, string> = {
  onCreate: 'An item is created',
  onChange: 'An edit, or a button',
  onReceive: 'An answer, or other mail',
  onTimer: 'A timer',
  onEnter: 'The state is entered',
  onExit: 'The state is left',
  onDelete: 'The item is deleted',
};
