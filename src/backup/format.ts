import { Type, type Static } from 'typebox';

// A backup is JSON Lines in gzip: a header; for each table a heading and then its rows; a trailer.
// See docs/reference/backup.md.

export const FORMAT = 'buckslip-backup';
/** It changes only with the layout of the file. Changes of schema are told by the header's migrations. */
export const FORMAT_VERSION = 1;

const Text = Type.String();

export const Header = Type.Object({
  format: Type.Literal(FORMAT),
  version: Type.Literal(FORMAT_VERSION),
  /** The release of Buckslip that made the backup. */
  release: Text,
  createdAt: Text,
  migrations: Type.Array(Text, { minItems: 1 }),
  /** Null for a site that has never started. */
  secretFingerprint: Type.Union([Text, Type.Null()]),
  sequences: Type.Record(Text, Text),
});
export type Header = Static<typeof Header>;

export const TableHeader = Type.Object({ table: Text, columns: Type.Array(Text) });
export type TableHeader = Static<typeof TableHeader>;

/** The hash is of all the lines before it. */
export const Trailer = Type.Object({ rows: Type.Record(Text, Type.Integer()), sha256: Text });
export type Trailer = Static<typeof Trailer>;

export type BackupSummary = Header & Trailer;

/** A fault that an operator can put right. Its message is written for them. */
export class BackupError extends Error {}
