// What may be taken for an answer besides the choices themselves. Too much here costs only a word in the plain twin.
const PLAIN_ANSWERS = /^(yes|no|ok|okay|ja|nein|nee|oui|non|s[iíì]|sim|n[ãa]o)$/;
const AGREEING = /^(appro[uv]|apr(ob|ov|ueb)|agree|accept|genehmig|goedgekeurd|akkoord)/;
const REFUSING = /^(reje[cit]|den[iy]|declin|abgelehnt|refus|rechaz|rifiut|afgewezen)/;

const firstWord = (text: string): string => /[\p{L}\p{N}]+/u.exec(text)?.[0].toLowerCase() ?? '';

/** Tells whether a text's first word could be read as one of the choices, in any of its forms. */
export function choiceDetector(choices: string[]): (text: string) => boolean {
  const words = choices.map(firstWord).filter(Boolean);
  const stems = words.filter((word) => word.length > 4).map((word) => word.slice(0, -1));
  const signs = choices.filter((choice) => !firstWord(choice));
  return (text) => {
    const word = firstWord(text);
    if (words.includes(word) || [PLAIN_ANSWERS, AGREEING, REFUSING].some((answers) => answers.test(word))) return true;
    const leadingSigns = text.split(/[\p{L}\p{N}]/u, 1).join('');
    return stems.some((stem) => word.startsWith(stem)) || signs.some((sign) => leadingSigns.includes(sign));
  };
}
