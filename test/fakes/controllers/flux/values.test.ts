import { expect, test } from 'vitest';
import { Cluster } from '../../../../fakes/cluster/cluster.ts';
import { wantedTarget } from '../../../../fakes/controllers/flux/helm-release.ts';
import { setValue } from '../../../../fakes/controllers/flux/set-value.ts';
import { valuesOf } from '../../../../fakes/controllers/flux/values.ts';

const data = { word: 'target', repo: 'image: {repo: r}', file: 'tag: file', list: '- 1' };
const cluster = new Cluster(
  [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'v', namespace: 'a' }, data }],
  Date.now,
);
const from = (valuesKey, targetPath, rest) => ({ kind: 'ConfigMap', name: 'v', valuesKey, targetPath, ...rest });
const read = (values, ...valuesFrom) =>
  valuesOf(cluster, { metadata: { namespace: 'a' }, spec: { values, valuesFrom } });

test.each([
  ['inline values beat a file', { tag: 'inline' }, [from('file')], { tag: 'inline' }],
  ['and a target path at the top', { tag: 'inline' }, [from('word', 'tag')], { tag: 'inline' }],
  [
    'a target path inside their map wins',
    { image: { tag: 'i' } },
    [from('word', 'image.tag')],
    { image: { tag: 'target' } },
  ],
  [
    'unless a file has that map too',
    { image: { tag: 'i' } },
    [from('repo'), from('word', 'image.tag')],
    { image: { repo: 'r', tag: 'i' } },
  ],
  ['a later file beats a target path', {}, [from('word', 'tag'), from('file')], { tag: 'file' }],
  ['an optional source may lack the key', { a: null }, [from('none', undefined, { optional: true })], { a: null }],
  ['values that are no map count as none', 'broken', [], {}],
])('%s', (_, values, references, merged) => {
  const given = structuredClone(values);
  expect([read(given, ...references), given]).toEqual([merged, values]);
});

test.each([
  [from('none'), 'finds no none in ConfigMap v'],
  [from('list'), 'no map of YAML'],
  [{ kind: 'Pod', name: 'v' }, 'a ConfigMap or a Secret'],
])('Flux gives up on %j', (reference, message) => expect(() => read({}, reference)).toThrow(message));

// Each row is what `helm template --set PATH=TEXT` gives, or --set-string for a quoted text.
test.each([
  ['a', 'False', { a: false }],
  ['a', '12', { a: 12 }],
  ['a', '012', { a: '012' }],
  ['a', '1.5', { a: '1.5' }],
  ['a', '', { a: '' }],
  ['a', '"true"', { a: 'true' }],
  ['a', '{x,2}', { a: ['x', 2] }],
  ['a', 'x\\,y', { a: 'x,y' }],
  ['a', 'x=y,b=1', { a: 'x=y', b: 1 }],
  ['a\\.b.c[1].d', 'x', { 'a.b': { c: [null, { d: 'x' }] } }],
])('the target path %s reads %s', (path, text, values) => {
  const result = {};
  setValue(result, path, text, false);
  expect(result).toEqual(values);
});

test('a comma breaks a value, unless it is literal', () => {
  const values = {};
  expect(() => setValue({}, 'a', 'x,y', false)).toThrow('has no value');
  setValue(values, 'a', 'x,y', true);
  expect(values).toEqual({ a: 'x,y' });
});

test('a release in another namespace is named after it, and a long name is cut and hashed', () => {
  const nameOf = (name, spec) => wantedTarget({ metadata: { name, namespace: 'a' }, spec }).name;
  expect(nameOf('db', { targetNamespace: 'prod' })).toBe('prod-db');
  expect(nameOf('x'.repeat(54), {})).toMatch(/^x{40}-[0-9a-f]{12}$/);
  expect(nameOf('x'.repeat(53), {})).toBe('x'.repeat(53));
});
