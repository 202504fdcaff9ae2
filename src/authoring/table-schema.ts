import { ROW_EVENTS, RowSchema, TableSchema, type RowEvent } from '../model/table.ts';

const EVENTS: Record<RowEvent, string> = {
  onCreate: 'A new item, by API or by mail.',
  onChange: 'An edit, or a transition that somebody asks for.',
  onDelete: 'A delete.',
  onChild: 'A child of the item changes state.',
  onParent: "The item's parent changes state.",
  onResult: 'A call has been answered, or has failed for the last time.',
  onTimer: 'The time in "after", "every" or "at" has come.',
  onReceive: "An answer to a request, or other mail in the item's thread.",
  onEnter: 'Another row moves the item into the state.',
  onExit: 'Another row moves the item out of the state.',
};

const inAnyCase = (word: string) => word.replace(/./g, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);

/** The JSON Schema of a table file, for editors. It checks only the shape; `checkTable` checks the rest. */
export function tableJsonSchema(): object {
  const { rows, ...head } = TableSchema.properties;
  const event = {
    description: 'What the row answers to.',
    anyOf: [
      { enum: ROW_EVENTS, enumDescriptions: ROW_EVENTS.map((name) => EVENTS[name]) },
      { type: 'string', pattern: `^(?:${ROW_EVENTS.map(inAnyCase).join('|')})$` },
    ],
  };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Buckslip action table',
    // Visual Studio Code reads these two.
    allowComments: true,
    allowTrailingCommas: true,
    ...TableSchema,
    properties: {
      ...head,
      scriptFile: {
        type: 'string',
        pattern: '^(?:\\./)?[^/\\\\]+\\.js$',
        description: 'A .js file beside the table, which the command line inlines as the common script.',
      },
      rows: { ...rows, items: { ...RowSchema, properties: { ...RowSchema.properties, event } } },
    },
    not: { required: ['script', 'scriptFile'] },
  };
}
