const MAX_BYTES = 200_000;

/** As programs save text: in UTF-16 with a byte order mark, in UTF-8, or else in Windows' Western encoding. */
function decode(bytes: Uint8Array): string {
  const marked = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()];
  try {
    // As a stream, since the last character may have been cut in two.
    return new TextDecoder(marked ?? 'utf-8', { fatal: !marked }).decode(bytes, { stream: true });
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** As much as a page can show and stay quick. The rest is not fetched. */
export async function startOfText({ body }: Response): Promise<{ text: string; isCut: boolean }> {
  const reader = body!.getReader();
  const bytes = new Uint8Array(MAX_BYTES);
  let length = 0;
  while (length <= MAX_BYTES) {
    const { value } = await reader.read();
    if (!value) break;
    bytes.set(value.subarray(0, MAX_BYTES - length), length);
    length += value.length;
  }
  await reader.cancel();
  return { text: decode(bytes.subarray(0, length)), isCut: length > MAX_BYTES };
}
