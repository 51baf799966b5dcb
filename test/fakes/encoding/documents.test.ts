import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DocumentError, MAX_NESTING, parseDocuments, readAsKubectl } from '../../../fakes/encoding/documents.ts';
import { inYamlOrder, toYaml } from '../../../fakes/encoding/yaml-write.ts';
import { goJson } from '../../../fakes/go/json.ts';
import { SEEDED, text, value } from './values.ts';

function refusal(stream) {
  try {
    parseDocuments(stream);
  } catch (error) {
    if (error instanceof DocumentError) return `${error.line}: ${error.reason}`;
    throw error;
  }
}

describe('a file as people save it', () => {
  const clean = 'a: &x\n  b: |\n    é\n    two\nc: {<<: *x}\n---\nd: 9007199254740993\n';
  test.each([
    ['clean', clean],
    ['with CRLF', clean.replaceAll('\n', '\r\n')],
    ['with a byte-order mark', `\uFEFF${clean}`],
    ['without a last newline', clean.trimEnd()],
    ['with comments and empty documents', `# top\n---\n--- # none\n${clean}...\n---\n\n---\n`],
    ['as concatenated JSON', '\uFEFF {"a":{"b":"é\\ntwo\\n"},"c":{"b":"é\\ntwo\\n"}}\r\n{"d":9007199254740993}'],
    ['as JSON between separators', '{"a":{"b":"é\\ntwo\\n"},"c":{"b":"é\\ntwo\\n"}}\n---\n{d: 9007199254740993}'],
  ])('reads the same %s', (_, stream) => {
    expect(parseDocuments(stream)).toEqual([{ a: { b: 'é\ntwo\n' }, c: { b: 'é\ntwo\n' } }, { d: 9007199254740993n }]);
  });
});

test.each(['__proto__: {a: 1}', '{"__proto__": {"a": 1}}', '<<: {__proto__: {a: 1}}'])('%s is data', (stream) => {
  const [document] = parseDocuments(stream);
  expect([Object.entries(document), document.a]).toEqual([[['__proto__', { a: 1 }]], undefined]);
});

test.each([
  ['a: 1\n---\n\nb: c: d\n', '4: mapping values are not allowed in this context'],
  ['a: 1\nforgot the colon\n\nb: 2\n', "2: could not find expected ':'"],
  ['a:\n  - 1\n - 2\n', '3: did not find expected key'],
  ['a: 1\nb: *none\n', "2: unknown anchor 'none' referenced"],
  ['a: 1\n--- b\n', '2: invalid Yaml document separator: b'],
  ['{"a": 1}\n{"a": 2}\n{"a": 3,}', "3: invalid character '}' looking for beginning of object key string"],
  ['{"a": [\n1,\n', '3: unexpected end of JSON input'],
])('the mistake in %j has its line in the whole file', (stream, expected) => {
  expect(refusal(stream)).toBe(expected);
});

test('lines that kubectl would pass over are refused in a file', () => {
  const stream = ' a: 1\nb: 2\n';
  expect(readAsKubectl(stream)).toEqual({ documents: [{ a: 1 }] });
  expect(refusal(stream)).toBe('2: did not find expected <document start>');
});

describe('limits', () => {
  const nestings = {
    JSON: (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`,
    brackets: (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`,
    dashes: (depth) => `${'- '.repeat(depth)}1`,
    aliases: (depth) => Array.from({ length: depth - 1 }, (_, i) => `- &a${i} [${i ? `*a${i - 1}` : 1}]\n`).join(''),
  };
  test.each(Object.entries(nestings))('%s nest up to the limit', (_, nest) => {
    expect(refusal(nest(MAX_NESTING))).toBeUndefined();
    for (const depth of [MAX_NESTING + 1, 50_000]) expect(refusal(nest(depth))).toMatch(/exceeded max depth of 256$/);
  });

  test('an anchor may be used 5,000 times, but not to make a billion values', () => {
    const anchor = `- &a [${'1,'.repeat(200)}]\n`;
    expect(parseDocuments(anchor + '- *a\n'.repeat(5000))[0]).toHaveLength(5001);
    const tiers = Array.from({ length: 9 }, (_, i) => `- &a${i + 1} [${`*a${i},`.repeat(10)}]\n`);
    expect(refusal(`- &a0 x\n${tiers.join('')}`)).toBe('8: document contains excessive aliasing');
  });
});

test('a value in the order of YAML is what its text reads as, key for key', () => {
  const spelt = (each) => goJson(each, { keepOrder: true });
  fc.assert(
    fc.property(value, (v) => void expect(spelt(inYamlOrder({ v }))).toBe(spelt(parseDocuments(toYaml({ v }))[0]))),
    SEEDED,
  );
});

test.each([
  ['YAML', toYaml],
  ['JSON', (document) => goJson(document, { indent: 4 })],
])('any value survives being written as %s', (_, write) => {
  fc.assert(
    fc.property(value, (v) => void expect(parseDocuments(write({ v }))).toEqual([{ v }])),
    SEEDED,
  );
});

test('any text is read, or refused with one of its lines', () => {
  const isHandled = (stream) => parseInt(refusal(stream) ?? '1') <= stream.split(/\r\n?|[\n\x85]/).length;
  fc.assert(fc.property(text, isHandled), { ...SEEDED, numRuns: 5000 });
});
