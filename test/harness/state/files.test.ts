import { gzipSync } from 'node:zlib';
import { afterEach, expect, test, vi } from 'vitest';
import { objectName } from '../../../harness/objects/reference.ts';
import { readState } from '../../../harness/state/read.ts';
import { project } from '../../project.ts';

const FLUX = 'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease';
const release = (name, rest = '') => `${FLUX}\nmetadata: {name: ${name}, namespace: shop}\n${rest}\n`;
const items = (name) =>
  `apiVersion: v1\nitems:\n- metadata: {name: ${name}, namespace: shop, creationTimestamp: 2026-01-01T00:00:00Z}\n`;
const dump = (name) => `${items(name)}kind: List\nmetadata:\n  resourceVersion: ""\n`;
const page = (name, token) =>
  JSON.stringify({ metadata: { continue: token }, items: [{ metadata: { name, namespace: 'shop' } }] });
const object = (apiVersion, kind, rest) => JSON.stringify({ apiVersion, kind, metadata: { name: 'a' }, ...rest });

afterEach(() => vi.restoreAllMocks());

/** Reads a folder of files, or one file's text. */
function read(files) {
  const isFolder = typeof files === 'object' && !Buffer.isBuffer(files);
  const { folder } = project(isFolder ? files : { 's.yaml': files });
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const { objects } = readState({ state: [{ entry: isFolder ? folder : `${folder}/s.yaml` }] });
  return { names: objects.map(objectName), warnings: stderr.mock.calls.join('') };
}

test.each([
  ['two appended dumps', dump('a') + dump('b'), /s\.yaml:7: the key "apiVersion" is repeated; .* put a line ---/],
  ['two appended objects', release('a') + release('b'), 'put a line ---'],
  ['repeated items in JSON', '{"items": [],\n"items": []}', ':2: the key "items" is repeated'],
  ['a failed dump', `${dump('a')}error: You must be logged in`, 'kubectl failed'],
  ['a forbidden dump', `Error from server (Forbidden): no\n${dump('a')}`, 'kubectl failed'],
  ['a failed dump in JSON', `${page('a')}\nerror: You must be logged in`, 'kubectl failed'],
  [
    'a failed dump in a folder',
    { 'a.yaml': dump('a'), 'b.yaml': 'Unable to connect to the server: EOF' },
    'kubectl failed',
  ],
  ['a warning before JSON', `Warning: v2beta1 is deprecated\n{\n"items": []\n}`, 'without 2>&1'],
  ['a dump that is cut off', items('a'), 'cut off'],
  ['a first page', page('a', 'token'), 'one page of a longer list'],
  ['a Status', object('v1', 'Status'), 'answered with a Status'],
  ['a table', 'NAME   AGE\ndb     1d\n', '-o json'],
  ['a pod with no kind', 'metadata: {name: a}\nspec: {containers: []}', 'with spec.containers it is no HelmRelease'],
  ['another group with no kind', object('apps/v1'), 'with apiVersion apps/v1 it is no HelmRelease'],
  ['a wrong apiVersion', object('v1', 'HelmRelease'), 'write apiVersion: helm.toolkit.fluxcd.io/v2 and'],
  ['an apiVersion with no version', object('apps', 'Deployment'), 'write apiVersion: apps/v1 and'],
  ['a misspelt kind', object('v1', 'Configmap'), 'and kind: ConfigMap'],
  [
    'two spellings of a kind',
    object('a.io/v1', 'FooBar') + object('a.io/v1', 'Foobar'),
    'spells that kind differently',
  ],
  ['an encrypted Secret', object('v1', 'Secret', { sops: { mac: 'ENC[x]' } }), 'sops --decrypt'],
  ['a compressed file', gzipSync(dump('a')), 'gunzip'],
  [
    'rival files',
    { 'a.yaml': release('a'), 'b.yaml': release('a', 'spec: {}') },
    /a\.yaml and .*b\.yaml hold different/,
  ],
  ['a kustomization', { 'a/hr.yaml': release('a'), 'a/kustomization.yaml': 'namespace: b' }, 'kubectl kustomize'],
  ['a chart', { 'Chart.yaml': 'name: a', 'templates/a.yaml': release('a') }, 'helm template'],
  ['a folder of no objects', { 'values.yaml': 'replicas: 1' }, 'metadata.name is missing'],
])('%s is refused with its cause', (_, files, message) => {
  expect(() => read(files)).toThrow(message);
});

const [A, B] = ['HelmRelease/shop/a', 'HelmRelease/shop/b'];

test.each([
  ['dumps with a line between them', `${dump('a')}---\n${dump('b')}`, [A, B]],
  ['all pages of a list', { '1.json': page('a', 'token'), '2.json': page('b') }, [A, B]],
  ['equal copies', { 'a.yaml': dump('a'), 'b.yaml': dump('a'), 'README.md': '', '.gitignore': '' }, [A]],
  ['a List with a name', `${items('a')}kind: List\nmetadata: {name: all}`, [A]],
  ['a folder named like a file', { 'traefik.yaml/a.yaml': dump('a') }, [A]],
  ['a chart from a registry', `Pulled: example.org/a:1\nDigest: sha256:ab\n---\n${release('a')}`, [A]],
  ['a key that overrides a merge', release('a', 'spec: {a: &a {n: 1}, b: {<<: *a, n: 2}}'), [A]],
  ["another group's Service", object('serving.knative.dev/v1', 'Service'), ['Service/a']],
])('%s is read with no word', (_, files, names) => {
  expect(read(files)).toEqual({ names, warnings: '' });
});

test.each([
  ['a values file', { 'a.yaml': release('a'), 'values.yaml': 'replicas: 1' }, /no Kubernetes object: \S*values\.yaml/],
  ['a workflow', { 'a.yaml': release('a'), '.github/workflows/ci.yaml': 'on: push' }, /passed over.*ci\.yaml/],
  ['a compressed file in a folder', { 'a.yaml': release('a'), 'b.json.gz': '' }, /passed over.*b\.json\.gz/],
  ['a repeated field', release('a', 'spec: {values: {n1: 1, n1: 2}}'), ':4: the key "n1" is repeated'],
  ['an overridden copy', `${release('a')}---\n${release('a', 'spec: {}')}`, `copies counts: ${A}`],
  ['a stray key of a list', `${dump('a')}itmes: []`, 'and not its itmes'],
  ['a misplaced field', release('a', 'values: {a: 1}'), `which are dropped: values (${A})`],
  ['a release with no namespace', `${FLUX}\nmetadata: {name: a}`, 'so it is default'],
  ['a number for text', object('v1', 'ConfigMap', { data: { version: 3 } }), /no server would hold: .*number/],
  ['an old version', object('apps/v1beta1', 'Deployment'), 'served as apps/v1 with no field converted'],
  ['a variable of Flux', release('"${name}"'), 'flux build kustomization'],
  ['a no-break space', release('a', 'spec:\n  values:\n    size:\u00a03'), ':6: a no-break space'],
  ['a misspelt group', object('helm.toolkit.flux.io/v2', 'HelmRelease'), 'another type than the HelmRelease of'],
  ['a kind that Kubernetes lacks', object('v1', 'Secrett'), 'which Kubernetes does not have'],
])('%s is named in a warning', (_, files, message) => {
  const { names, warnings } = read(files);
  expect(names).toHaveLength(1);
  expect(warnings).toMatch(message);
});
