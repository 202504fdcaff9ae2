/** The tags of a DKIM signature or key, or of a DMARC record (RFC 6376 §3.2), in lower case and without spaces. */
export function parseTags(list: string): Map<string, string> {
  const tags = list.toLowerCase().replace(/\s/g, '').split(';');
  return new Map(tags.map((tag) => [tag.split('=', 1).join(''), tag.slice(tag.indexOf('=') + 1)]));
}
