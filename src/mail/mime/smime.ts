import type { AsnType } from 'asn1js';
import { Head } from './head.ts';
import { bytesOf, firstBytesOf, splitParts, type Part } from './parts.ts';

const SIGNED_DATA = '1.2.840.113549.1.7.2';
const CMS_TYPE = /^application\/(?:x-)?pkcs7-mime$/;

/** The identifiers of EnvelopedData (RFC 5652 §6.1) and AuthEnvelopedData (RFC 5083 §2.1), as they are encoded. */
const ENVELOPED = /06092a864886f70d010703|060b2a864886f70d0109100117/;

/** This allows for a person's signature, and for those of gateways on the way. */
const MAX_LAYERS = 3;

/**
 * Gives the content of an opaquely signed message (RFC 8551 §3.5.2), and any other message as it is. The signature is
 * not checked. Only a whole message is opened, since a signed part beside others may be somebody else's mail.
 */
export async function unwrapSigned(root: Part, layers = MAX_LAYERS): Promise<Part> {
  if (layers === 0 || !isCms(root)) return root;
  // asn1js reports most faults in its result, but throws on some.
  const content = await signedContent(await bytesOf(root)).catch(() => undefined);
  // A signed file, such as invoice.xml.p7m, holds no MIME entity and stays an attachment.
  const inner = content && new Head(content).has('content-type') ? await splitParts(content) : undefined;
  return inner ? unwrapSigned(inner, layers - 1) : root;
}

/** RFC 8551 §3.10. */
const isCms = ({ type, node }: Part): boolean =>
  CMS_TYPE.test(type) || (type === 'application/octet-stream' && node.filename === 'smime.p7m');

/** Whether a part is encrypted. This goes by its first bytes, since the headers may not say. */
export const isEnveloped = (part: Part): boolean =>
  isCms(part) && ENVELOPED.test(firstBytesOf(part).toString('hex', 0, 24));

/** ContentInfo → SignedData → EncapsulatedContentInfo → eContent (RFC 5652 §3, §5.1, §5.2). */
async function signedContent(ber: Buffer): Promise<Buffer | undefined> {
  const { fromBER, Constructed, ObjectIdentifier, OctetString } = await import('asn1js');
  const child = (block: AsnType | undefined, index: number): AsnType | undefined =>
    block instanceof Constructed ? block.valueBlock.value[index] : undefined;

  // The default limits would refuse a large message, which streaming signers cut into pieces of about 1,000 bytes.
  const limits = { maxContentLength: ber.length, maxNodes: 10_000 + Math.ceil(ber.length / 250) };
  const { result } = fromBER(ber, { ...limits, parseEmbedded: false });
  const contentType = child(result, 0);
  if (!(contentType instanceof ObjectIdentifier) || contentType.getValue() !== SIGNED_DATA) return undefined;
  const content = [1, 0, 2, 1, 0].reduce(child, result);
  return content instanceof OctetString ? Buffer.from(content.getValue()) : undefined;
}
