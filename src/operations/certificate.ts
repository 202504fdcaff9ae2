import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { messageOf, StartError } from '../model/problem.ts';

export interface CertificateFiles {
  cert: string;
  key: string;
  /** The start of the names of the two settings, for error messages. */
  prefix: string;
}

export interface Pems {
  cert: string;
  key: string;
}

export async function readCertificate(files: CertificateFiles): Promise<Pems> {
  try {
    const pems = { cert: await readFile(files.cert, 'utf8'), key: await readFile(files.key, 'utf8') };
    // `createSecureContext` treats an empty string as a missing option, and would not complain.
    if (!pems.cert || !pems.key) throw new Error('a file is empty');
    createSecureContext(pems);
    return pems;
  } catch (error) {
    const names = `${files.prefix}CERT and ${files.prefix}KEY`;
    throw new StartError(`${names} must name a certificate and its key, as PEM files: ${messageOf(error)}.`);
  }
}

/** Returns a job that loads a renewed certificate. While the files are not valid, the old one stays in use. */
export function renewal(files: CertificateFiles, first: Pems, use: (pems: Pems) => void): () => Promise<void> {
  let current = first;
  return async () => {
    const read = await readCertificate(files);
    if (read.cert !== current.cert) use((current = read));
  };
}
