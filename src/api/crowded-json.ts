const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = [0x22, 0x5c, 0x2c, 0x5b, 0x7b];

/** Where the string that opens at `start` closes, or the end. */
function endOfString(json: Buffer, start: number): number {
  for (let end = start; (end = json.indexOf(QUOTE, end + 1)) >= 0;) {
    let escapes = 0;
    while (json[end - escapes - 1] === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return end;
  }
  return json.length;
}

/**
 * Whether JSON has more than so many members, lists and objects. Parsing gives each of them some fifty bytes and cannot
 * be interrupted, so a body of "{},{},…" that is within its size would stall the server, or use up its memory.
 */
export function hasMoreValues(json: Buffer, most: number): boolean {
  if (json.length <= most) return false;
  for (let [at, values] = [0, 0]; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if ((byte === COMMA || byte === BRACKET || byte === BRACE) && ++values > most) return true;
  }
  return false;
}
