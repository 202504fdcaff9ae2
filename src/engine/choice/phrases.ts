import { fold } from './tokens.ts';

interface Node {
  next: Map<string, Node>;
  stems: Map<string, Node>;
  longestStem: number;
  complete: boolean;
}

const newNode = (): Node => ({ next: new Map(), stems: new Map(), longestStem: 0, complete: false });

/**
 * A set of phrases, written as lists with commas between them. In a phrase, `a/b` is either word, `a?` may be left out,
 * `a*` is any word that starts so, `_` is any word, `#` is a number, and `^` and `$` are the ends of the clause.
 */
export class Phrases {
  readonly #root = newNode();

  constructor(lists: readonly string[]) {
    for (const phrase of fold(lists.join(',')).split(',')) {
      const slots = phrase.split(/\s+/).filter(Boolean);
      if (slots.length > 0) for (const node of slots.reduce(grow, [this.#root])) node.complete = true;
    }
  }

  /** How many of the folded words, from `start` on, make up the longest phrase there. 0 if there is none. */
  lengthAt(words: readonly string[], start: number): number {
    return Math.max(0, furthest(this.#root, words, start) - start);
  }

  occursIn(words: readonly string[]): boolean {
    return words.some((_, index) => this.lengthAt(words, index) > 0);
  }
}

function grow(nodes: Node[], slot: string): Node[] {
  const alternatives = slot.replace(/\?$/, '').split('/');
  const grown = nodes.flatMap((node) =>
    alternatives.map((word) => word.split(/['-]/).filter(Boolean).reduce(child, node)),
  );
  return slot.endsWith('?') ? [...nodes, ...grown] : grown;
}

function child(parent: Node, word: string): Node {
  const [edges, key] = word.endsWith('*') ? [parent.stems, word.slice(0, -1)] : [parent.next, word];
  const node = edges.get(key) ?? newNode();
  edges.set(key, node);
  if (edges === parent.stems) parent.longestStem = Math.max(parent.longestStem, key.length);
  return node;
}

function furthest(node: Node | undefined, words: readonly string[], index: number): number {
  if (!node) return -1;
  const word = words[index];
  let end = node.complete ? index : -1;
  if (index === 0) end = Math.max(end, furthest(node.next.get('^'), words, index));
  if (word === undefined) return Math.max(end, furthest(node.next.get('$'), words, index));
  if (word === '^' || word === '$') return end;

  end = Math.max(end, furthest(node.next.get(word), words, index + 1), furthest(node.next.get('_'), words, index + 1));
  if (node.next.has('#') && /^\d/.test(word)) end = Math.max(end, furthest(node.next.get('#'), words, index + 1));
  for (let length = Math.min(word.length, node.longestStem); length > 0; length--) {
    end = Math.max(end, furthest(node.stems.get(word.slice(0, length)), words, index + 1));
  }
  return end;
}
