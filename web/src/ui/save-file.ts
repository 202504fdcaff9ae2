/** Saves content as a download, with a type that no browser would run. */
export function saveFile(content: BlobPart, filename: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: filename }).click();
  URL.revokeObjectURL(href);
}
