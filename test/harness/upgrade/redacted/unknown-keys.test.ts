import { expect, test } from 'vitest';
import { needs } from '../../../needs.ts';
import { object } from '../../../outcome.ts';
import { chart, claim, configMap, hr } from '../charts.ts';
import { charts, upgraded } from '../in-process.ts';

const external = (spec) => object('external-secrets.io/v1', 'ExternalSecret', 'a/keys', { spec });
const DECLARED = external({ data: [{ secretKey: 'token', remoteRef: { key: 'x' } }] });
const OPEN = external({ dataFrom: [{ extract: { key: 'x' } }] });
const sealed = (encryptedData) => object('bitnami.com/v1alpha1', 'SealedSecret', 'a/keys', { spec: { encryptedData } });
const template = (text) => external({ target: { template: { data: { 'values.yaml': text } } } });
const reading = (reference) => hr('app', { valuesFrom: [{ kind: 'Secret', name: 'keys', ...reference }] });
const NEEDS_TOKEN = configMap('c', '{{ required "no token" .Values.token }}');
const RENAME = charts([NEEDS_TOKEN, claim('old')], [NEEDS_TOKEN, claim('new')]);
const LOST = [expect.stringMatching(/^data-loss PersistentVolumeClaim\/a\/old /)];
const LOOKUP = '{{ $s := lookup "v1" "Secret" "a" "keys" }}\n';

needs('helm')('a Secret that an operator makes', () => {
  test.each([
    ['a declared key', DECLARED, { valuesKey: 'token', targetPath: 'token' }],
    ['a key that is not declared', OPEN, { valuesKey: 'token', targetPath: 'token' }],
    ['a sealed key', sealed({ token: 'AgB' }), { valuesKey: 'token', targetPath: 'token' }],
    ['a template', template('token: {{ .token | quote }}'), {}],
  ])('gives values by %s, so a loss is seen', async (_, maker, reference) => {
    expect((await upgraded(RENAME, [maker, reading(reference)])).found).toEqual(LOST);
  });

  test.each([OPEN, sealed({ 'values.yaml': 'AgB' }), template('{{ range . }}\na: b\n{{ end }}')])(
    'that holds all values is a doubt only for a touched release, until the state gives it',
    async (maker) => {
      const { findings } = await upgraded(RENAME, [maker, reading()]);
      expect(findings.filter(({ severity }) => severity !== 'notice')).toMatchObject([
        { type: 'inconclusive', mend: 'give that Secret in `state`' },
      ]);
      const same = { ...chart('old/app', { NEEDS_TOKEN }), ...chart('new/app', { NEEDS_TOKEN }) };
      expect((await upgraded(same, [maker, reading()])).verdict).toBe('pass');
      const given = object('v1', 'Secret', 'a/keys', { data: { 'values.yaml': btoa('token: t') } });
      expect((await upgraded(RENAME, [maker, reading(), given])).found).toEqual(LOST);
    },
  );

  test('touches its release when its sealed values change', async () => {
    const same = { ...chart('old/app', { NEEDS_TOKEN }), ...chart('new/app', { NEEDS_TOKEN }) };
    const migration = `kubectl -n a patch sealedsecret keys --type merge -p '{"spec":{"encryptedData":{"values.yaml":"AgC"}}}'`;
    const { found } = await upgraded(same, [sealed({ 'values.yaml': 'AgB' }), reading()], { migration });
    expect(found).toEqual([expect.stringMatching(/^inconclusive .*Secret\/a\/keys are unknown/)]);
  });

  test.each([
    ['copies a key', configMap('c', '{{ $s.data.token | b64dec }}'), /^$/],
    ['needs another key', configMap('c', '{{ required "no" $s.data.other }}'), /^inconclusive .*unknown values/],
    ['tests another key', `{{ if hasKey $s.data "other" }}\n${claim('x')}{{ end }}`, /^inconclusive .*decides/],
    ['tests a value', `{{ if eq (b64dec $s.data.token) "a" }}\n${claim('x')}{{ end }}`, /^inconclusive .*decides/],
    ['parses a value', '{{ range fromJson (b64dec $s.data.token) }}{{ end }}', /^inconclusive .*parses an unknown/],
    ['fails anyway', '{{ fail "broken" }}', /^render .*broken/],
  ])('is looked up by a chart that %s', async (_, text, expected) => {
    const { found, upgrade } = await upgraded(charts([], [LOOKUP + text]), [DECLARED, hr('app')]);
    expect(found.join('\n')).toMatch(expected);
    if (!found[0]) expect(upgrade.upgraded).toHaveLength(1);
  });

  const set = (serviceName) => {
    const template = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'c', image: 'i' }] } };
    return object('apps/v1', 'StatefulSet', 'a/db', {
      spec: { serviceName, selector: { matchLabels: { a: 'b' } }, template },
    });
  };
  const TOKEN = { kind: 'Secret', name: 'keys', valuesKey: 'token', targetPath: 'token' };
  test.each([
    ['has another value is a doubt', 'db', /^inconclusive /],
    ['was empty fails', undefined, /^upgrade-fails /],
  ])('in a field that cannot change and that %s, also after the retries', async (_, old, expected) => {
    const release = hr('app', { valuesFrom: [TOKEN], upgrade: { remediation: { retries: 1 } } });
    const files = { ...charts([set(old)], [set('{{ .Values.token }}')]), ...charts([], [configMap('c')], 'other') };
    expect((await upgraded(files, [DECLARED, release, hr('other')])).found).toEqual([expect.stringMatching(expected)]);
  });

  test("is no orphan when it takes the place of a chart's own", async () => {
    const { findings } = await upgraded(charts([object('v1', 'Secret', 'a/keys')], [OPEN]), [hr('app')]);
    expect(findings.map(({ type }) => type).filter((type) => /delete|orphan/.test(type))).toEqual(['delete']);
  });

  test('goes with its custom resource, and new pods then lack it', async () => {
    const pod = (image) => ({
      metadata: { labels: { a: 'b' } },
      spec: { containers: [{ name: 'c', image, envFrom: [{ secretRef: { name: 'keys' } }] }] },
    });
    const web = (image) =>
      object('apps/v1', 'Deployment', 'a/web', {
        spec: { selector: { matchLabels: { a: 'b' } }, template: pod(image) },
      });
    expect((await upgraded(charts([OPEN, web('i:1')], [OPEN, web('i:2')]), [hr('app')])).verdict).toBe('pass');
    const { found } = await upgraded(charts([OPEN, web('i:1')], [web('i:2')]), [hr('app')]);
    expect(found).toEqual([expect.stringMatching(/^upgrade-fails .*need Secret\/a\/keys/)]);
  });
});
