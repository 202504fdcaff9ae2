import type { Row } from './table.ts';

/** For the start of a sentence. It stands apart from the schemas, which a script process must not spend time loading. */
export const nameRow = ({ name, index }: Row): string => (name === undefined ? `Row ${index + 1}` : `Row "${name}"`);
