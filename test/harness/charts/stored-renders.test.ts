import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findHelm } from '../../../harness/system/helm-program.ts';
import { crd } from '../upgrade/pairs/objects.ts';
import { needs } from '../../needs.ts';
import { project } from '../../project.ts';
import { chart, configMap, hr } from '../upgrade/charts.ts';
import { charts, upgraded } from '../upgrade/in-process.ts';

/** Rehearses with one cache, and counts the runs of helm. */
function cachedRehearsals() {
  const { folder } = project({});
  vi.stubEnv('SEATRIAL_CACHE', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const rehearse = async (files, state = [hr('app')], { identity = 'one', run = undefined } = {}) => {
    const real = findHelm(4);
    const spy = vi.fn(run ?? ((...args) => real.run(...args)));
    const helm = { run: spy, newFolder: real.newFolder, identity: async () => identity };
    const { found, findings } = await upgraded(files, state, {}, { helm });
    return { found, findings, runs: spy.mock.calls.length };
  };
  return { rehearse, entries: () => fs.readdirSync(`${folder}/renders`).map((name) => `${folder}/renders/${name}`) };
}

const OLD = [configMap('a')];
const says = (expression) => charts(OLD, [`{{ fail (toString (${expression})) }}`]);
const source = (v, metadata = {}) => [
  hr('app'),
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'source', namespace: 'a', ...metadata }, data: { v } },
];
const SOURCE = '(lookup "v1" "ConfigMap" "a" "source")';

needs('helm')('the renders of an earlier run', () => {
  test('serve until the chart, its values or helm change, or they are damaged', async () => {
    const { rehearse, entries } = cachedRehearsals();
    const files = says('"it is now too late"');
    const cold = await rehearse(files);
    expect(cold).toMatchObject({ runs: 2, found: [expect.stringContaining('too late')] });
    expect(await rehearse(files)).toEqual({ ...cold, runs: 0 });
    expect(await rehearse(says('"other"'))).toMatchObject({ runs: 1, found: [expect.stringContaining('other')] });
    expect((await rehearse(files, [hr('app', {}, { a: 1 })])).runs).toBeGreaterThan(1);
    expect(await rehearse(files, undefined, { identity: 'another' })).toEqual(cold);
    for (const file of entries()) fs.truncateSync(file, 40);
    expect(await rehearse(files)).toEqual(cold);
  });

  test('serve each cluster that answers their lookups alike', async () => {
    const { rehearse } = cachedRehearsals();
    const seen = [];
    for (const state of [source('x1'), source('x2'), source('x1', { uid: 'other' }), source('x2')]) {
      const { runs, found } = await rehearse(says(`${SOURCE}.data.v`), state);
      seen.push([runs, /x\d/.exec(found[0])[0]]);
    }
    expect(seen.join(' ')).toBe('2,x1 1,x2 0,x1 0,x2');
  });

  test.each([
    ['reads', `${SOURCE}.metadata.uid | upper`, /second/i],
    ['copies', `toJson ${SOURCE}`, /second/],
  ])('do not serve a chart that %s a uid that has changed', async (_, expression, pattern) => {
    const { rehearse } = cachedRehearsals();
    await rehearse(says(expression), source('x', { uid: 'first' }));
    expect((await rehearse(says(expression), source('x', { uid: 'second' }))).found[0]).toMatch(pattern);
  });

  test.each([
    ['a template', says('now | date "2006"'), {}],
    ['a value', says('tpl .Values.a .'), { a: '{{ date "2006" now }}' }],
    ['a quoted template', says('tpl "{{ 1 }}{{ now }}" .'), {}],
  ])('do not serve if %s reads the clock', async (_, files, values) => {
    const { rehearse } = cachedRehearsals();
    await rehearse(files, [hr('app', {}, values)]);
    expect((await rehearse(files, [hr('app', {}, values)])).runs).toBeGreaterThan(0);
  });

  test.each([
    ['names', '.Capabilities.APIVersions.Has "a.io/v1/Toy"', 0],
    ['works out', '.Capabilities.APIVersions.Has (print "a" ".io/v1")', 1],
  ])('serve a chart that %s a type only while the cluster would answer the same', async (_, expression, runs) => {
    const { rehearse } = cachedRehearsals();
    const answer = async (...crds) => {
      const result = await rehearse(says(`print "has=" (${expression})`), [hr('app'), ...crds]);
      return [result.runs, /has=(\w+)/.exec(result.found[0])[1]];
    };
    expect(await answer()).toEqual([2, 'false']);
    expect(await answer(crd('a.io', 'Toy'))).toEqual([1, 'true']);
    expect(await answer(crd('b.io', 'Toy'))).toEqual([runs, 'false']);
  });

  test('hold the CRDs of a chart, also from a path that is too long for a plain archive', async () => {
    const { rehearse } = cachedRehearsals();
    const toy = 'apiVersion: a.io/v1\nkind: Toy\nmetadata: {name: a}\n';
    const files = { ...charts([toy], [toy]) };
    for (const side of ['old', 'new'])
      files[`${side}/app/crds/${'é'.repeat(120)}.yaml`] = JSON.stringify(crd('a.io', 'Toy'));
    expect(await rehearse(files)).toMatchObject({ runs: 4, found: [] });
    expect(await rehearse(files)).toMatchObject({ runs: 0, found: [] });
  });

  test('hold the CRDs once for all releases, unless values can turn a subchart off', async () => {
    const { rehearse } = cachedRehearsals();
    const releases = [true, false].map((enabled) => ({
      ...hr('app', {}, { toys: { enabled } }),
      release: `a/${enabled}-app`,
    }));
    const runsWith = async (dependency) => {
      const files = charts([], []);
      for (const side of ['old', 'new']) {
        files[`${side}/app/Chart.yaml`] += `\ndependencies: [${dependency}]\n`;
        files[`${side}/app/charts/toys/Chart.yaml`] = 'apiVersion: v2\nname: toys\nversion: 1.0.0\n';
        files[`${side}/app/charts/toys/crds/toy.yaml`] = JSON.stringify(crd('a.io', 'Toy'));
      }
      return (await rehearse(files, releases)).runs;
    };
    expect(await runsWith('{name: toys, version: 1.0.0}')).toBe(4 + 2);
    expect(await runsWith('{name: toys, version: 1.0.0, condition: toys.enabled}')).toBe(4 + 4);
  });

  test("hold no failure that is not the chart's", async () => {
    const { rehearse } = cachedRehearsals();
    const run = async () => ({ program: 'helm', exit: 1, stdout: '', stderr: 'Error: no space left on device\n' });
    expect((await rehearse(charts(OLD, OLD), undefined, { run })).found.join()).toContain('no space left');
    expect(await rehearse(charts(OLD, OLD))).toMatchObject({ runs: 2, found: [] });
  });

  test('still show that a chart draws anew, whichever of its renders are stored', async () => {
    const { rehearse } = cachedRehearsals();
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {password: x{{ randAlpha 20 }}}\n';
    const cold = await rehearse(charts([secret], [secret]));
    expect(cold.findings.map(({ message }) => message)).toEqual(['the chart draws password anew on each upgrade']);
    expect(await rehearse(charts([secret], [secret]))).toEqual({ ...cold, runs: 0 });
    expect(await rehearse(charts([secret], [`${secret}\n`]))).toEqual({ ...cold, runs: cold.runs - 1 });
  });

  test('give a release that is made again a new password, as helm would', async () => {
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {password: x{{ randAlpha 20 }}}\n';
    const files = { ...chart('old/app', { secret }), ...chart('new/app', { secret }) };
    const read = 'kubectl -n a get secret a -o jsonpath={.data.password}';
    const migration = `was=$(${read}); kubectl -n a get hr app -o json | jq '{apiVersion, kind, spec, metadata: {name: "app"}}' >hr
      kubectl -n a delete hr app; kubectl -n a create -f hr; kubectl -n a wait hr/app --for=condition=Ready
      now=$(${read}); [ -n "$now" ]; [ "$was" != "$now" ]`;
    expect((await upgraded(files, [hr('app')], { migration })).found).toEqual([]);
  });
});
