const firstWord = (text: string): string => /[\p{L}\p{N}]+/u.exec(text)?.[0].toLowerCase() ?? '';

/** Tells whether a text's first word is that of one of the choices, in any of its forms. */
export function choiceDetector(choices: string[]): (text: string) => boolean {
  const words = choices.map(firstWord).filter(Boolean);
  const stems = words.filter((word) => word.length > 4).map((word) => word.slice(0, -1));
  const signs = choices.filter((choice) => !firstWord(choice));
  return (text) => {
    const word = firstWord(text);
    if (words.includes(word) || stems.some((stem) => word.startsWith(stem))) return true;
    const leadingSigns = text.split(/[\p{L}\p{N}]/u, 1).join('');
    return signs.some((sign) => leadingSigns.includes(sign));
  };
}
