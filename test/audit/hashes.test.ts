import { createHash } from 'node:crypto';
import { contentHash, NO_CONTENT, withChanges } from '../../src/audit/item-hashes.ts';
import { MerkleTree, rootFromPath } from '../../src/audit/sealer.ts';
import { changesBetween } from '../../src/engine/content.ts';
import { fieldChangeLines } from '../../src/model/changes.ts';
import { sameJson, storageFault } from '../../src/model/json.ts';
import * as fc from 'fast-check';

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
    expect(leaves.map((leaf, index) => rootFromPath(leaf, tree.pathFrom(index)))).toEqual(leaves.map(() => tree.root));
    expect(rootFromPath('99 hash', tree.pathFrom(0))).not.toBe(tree.root);
  }
});

test('the content hash is that of the documented text', () => {
  const attachments = [{ hash: 'f', size: 3, filename: 'a.pdf', contentType: 'application/pdf' }];
  const fields = { b: { y: 1.5, x: null }, a: 'é', 10: true, 9: [] };
  expect(contentHash({ subject: 'Fare', textHash: 't', htmlHash: null, fields, attachments })).toBe(
    sha256('["Fare","t",null,{"10":true,"9":[],"a":"é","b":{"x":null,"y":1.5}},[["a.pdf","application/pdf",3,"f"]]]'),
  );
});

test('the recorded changes rebuild any content', async () => {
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
  await fc.assert(property, { seed: 1 });
});

describe('the changes of a large value', () => {
  const stored = (value) => JSON.parse(JSON.stringify(value));
  const long = 'lorem ipsum '.repeat(1000);
  const itemWith = (parts) => ({ ...NO_CONTENT, ...parts });
  const changesOf = (from, to) => stored(changesBetween(itemWith(from), itemWith(to)));
  const rows = Array.from({ length: 500 }, (_, n) => ({ sku: `s${n}`, amount: n }));

  test.each([
    ['a member', { n: 1, long }, { n: 2, long }, { within: { n: { from: 1, to: 2 } } }, 'field doc.n = 2, was 1'],
    ['a member that goes', { n: 1, long }, { long }, { within: { n: { from: 1 } } }, 'field doc.n = nothing, was 1'],
    [
      'an element',
      rows,
      rows.with(7, { sku: 's7', amount: 0 }),
      { within: { 7: { within: { amount: { from: 7, to: 0 } } } } },
      'field doc.7.amount = 0, was 7',
    ],
    [
      'a list that grows',
      rows,
      [...rows, 1],
      { at: 500, removed: [], added: [1] },
      'field doc at element 501: added [1]',
    ],
    [
      'a text, at a whole character',
      `${long}😀!`,
      `${long}😁!`,
      { at: 12_000, removed: '😀', added: '😁' },
      'field doc at character 12001: removed "😀", added "😁"',
    ],
  ])('name only %s', (_, from, to, change, line) => {
    const { fields } = changesOf({ fields: { doc: from } }, { fields: { doc: to } });
    expect(fields).toEqual({ doc: change });
    expect(fieldChangeLines(fields)).toEqual([line]);
  });

  test.each([
    ['it is small', { n: 1, note: 'x' }, { n: 2, note: 'x' }],
    ['little has stayed', Array(5000).fill(1), Array(5000).fill(2)],
  ])('are the whole value where %s', (_, from, to) => {
    expect(changesOf({ fields: { doc: from } }, { fields: { doc: to } })).toEqual({ fields: { doc: { from, to } } });
  });

  test('name only the file that joined a long list', () => {
    const files = Array.from({ length: 100 }, (_, n) => ({ filename: `${n}.pdf`, hash: sha256(`${n}`) }));
    const changes = changesOf({ attachments: files.slice(0, -1) }, { attachments: files });
    expect(changes).toEqual({ attachments: { at: 99, removed: [], added: [files[99]] } });
    expect(withChanges(itemWith({ attachments: files.slice(0, -1) }), changes).attachments).toEqual(files);
  });

  test('rebuild any value, and can be stored', async () => {
    const words = fc.string({ unit: fc.constantFrom('a', '😀', '😁', '\u{1f200}'), maxLength: 3 });
    const keys = fc.constantFrom('a', '0', '__proto__', 'at', 'within', 'to');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, 0, 1, ''),
        words.map((middle) => long + middle + long),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(keys, tie('value'), { maxKeys: 3 }),
      ),
    }));
    const ballast = long.repeat(200);
    const property = fc.property(value, value, (from, to) => {
      const [before, after] = [from, to].map((one) => ({ fields: { doc: { ballast, one: stored(one) } } }));
      const changes = changesOf(before, after);
      expect(storageFault(changes, 64)).toBeUndefined();
      expect(JSON.stringify(changes).length).toBeLessThan(ballast.length);
      const { doc }: any = withChanges(itemWith(before), changes).fields;
      expect(sameJson(doc, after.fields.doc)).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
