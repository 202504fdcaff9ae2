import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { contentHash, NO_CONTENT, withChanges } from '../../src/audit/content.ts';
import { MerkleTree, rootBy } from '../../src/audit/merkle.ts';
import { changesBetween } from '../../src/engine/changes.ts';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');

/** As RFC 9162 §2.1.1 defines the tree: split at the largest power of two below the count. */
function rootOf(leaves) {
  if (leaves.length === 1) return sha256(leaves[0]);
  const half = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  return sha256(rootOf(leaves.slice(0, half)) + rootOf(leaves.slice(half)));
}

test('a tree of any size has the documented root, and a path from each of its leaves and no other', () => {
  for (let size = 1; size <= 20; size++) {
    const leaves = Array.from({ length: size }, (_, seq) => `${seq} hash`);
    const tree = new MerkleTree(leaves);
    expect(tree.root).toBe(rootOf(leaves));
    expect(leaves.map((leaf, index) => rootBy(leaf, tree.pathFrom(index)))).toEqual(leaves.map(() => tree.root));
    expect(rootBy('99 hash', tree.pathFrom(0))).not.toBe(tree.root);
  }
});

test('the content hash is that of the documented text', () => {
  const attachments = [{ hash: 'f', size: 3, filename: 'a.pdf', contentType: 'application/pdf' }];
  const fields = { b: { y: 1.5, x: null }, a: 'é', 10: true, 9: [] };
  expect(contentHash({ subject: 'Fare', textHash: 't', htmlHash: null, fields, attachments })).toBe(
    sha256('["Fare","t",null,{"10":true,"9":[],"a":"é","b":{"x":null,"y":1.5}},[["a.pdf","application/pdf",3,"f"]]]'),
  );
});

test('the recorded changes rebuild any content', () => {
  const stored = (value) => JSON.parse(JSON.stringify(value));
  const names = fc.constantFrom('a', 'b', '1', '__proto__', 'constructor', 'to');
  const versions = fc.array(fc.record({ subject: fc.string(), fields: fc.dictionary(names, fc.jsonValue()) }));
  const property = fc.property(versions, (all) => {
    let [before, rebuilt] = [null, NO_CONTENT];
    for (const version of all) {
      const item = { ...NO_CONTENT, ...stored(version) };
      rebuilt = withChanges(rebuilt, stored(changesBetween(before, item)));
      expect(contentHash(rebuilt)).toBe(contentHash(item));
      before = item;
    }
  });
  fc.assert(property, { seed: 1 });
});
