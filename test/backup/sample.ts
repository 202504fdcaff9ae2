// What the stored samples hold. Those of past releases are never made again, so nothing here may change.

export const SAMPLES = new URL('samples/', import.meta.url);
export const SECRET = 'the secret of the sample backups, and of nothing else';
export const [ANN, MAX] = ['ann@example.com', 'max@example.com'];
export const PASSWORD = 'plum kettle orbit';
export const MAILBOX_PASSWORD = 'pässword of a mailbox';

export const FIELDS = { zeta: 84.5, note: 'Größe "A"\\ \n\t😀 ?', alpha: [null, { '': true }] };
export const FILES = {
  'fare.txt': Buffer.from('Taxi to the aerodrome'),
  // Large enough to be stored in pieces.
  'every-byte.bin': Buffer.from(Array.from({ length: 1_100_000 }, (_, index) => index % 256)),
};
