const MAX_TEXT_BYTES = 200_000;

/** Decodes UTF-16 with a byte order mark, UTF-8, or failing that Windows-1252. */
function decode(bytes: Uint8Array): string {
  const marked = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()];
  try {
    // Stream mode tolerates a last character that was cut in two.
    return new TextDecoder(marked ?? 'utf-8', { fatal: !marked }).decode(bytes, { stream: true });
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** Reads as much text as a page can show quickly, and does not fetch the rest. */
export async function startOfText({ body }: Response): Promise<{ text: string; isTruncated: boolean }> {
  const reader = body!.getReader();
  const bytes = new Uint8Array(MAX_TEXT_BYTES);
  let length = 0;
  while (length <= MAX_TEXT_BYTES) {
    const { value } = await reader.read();
    if (!value) break;
    bytes.set(value.subarray(0, MAX_TEXT_BYTES - length), length);
    length += value.length;
  }
  await reader.cancel();
  return { text: decode(bytes.subarray(0, length)), isTruncated: length > MAX_TEXT_BYTES };
}
