import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { needs } from '../../../../needs.ts';
import { FILES, KEEP } from '../../../case/shop.ts';
import { chart, claim, configMap } from '../../../upgrade/charts.ts';
import { chain, object, rehearse, release, secret, snapshot, stamp } from '../fleet.ts';

const CHARTS = ['--old-charts', 'old', '--new-charts', 'new'];
const of = (name, place, values = {}, spec = {}) =>
  release(place, values, {}, { chartRef: { kind: 'OCIRepository', name }, ...spec });
const others = Array.from({ length: 6 }, (_, i) => [
  of('web', `team-${i}/web`, { size: 'small' }),
  object('ConfigMap', `shop/note-${i}`),
]).flat();

/** Rehearses, and gives the repro of each finding of a type, and ways to read and run one. */
async function repros(files, state, flags = CHARTS) {
  const made = await rehearse({ ...FILES, ...chain({ 1: 'true' }), ...files }, state, flags);
  return {
    ...made,
    of: (type) => made.cluster.findings.filter((each) => each.type === type).map(({ repro }) => repro),
    names: (file) =>
      parse(made.read(file))
        .cases[0].state.flatMap((each) => each.items ?? each)
        .map(({ kind, metadata }) => `${kind}/${metadata.name}`),
    mend: (mended) => Object.entries(mended).forEach(([name, text]) => made.write(name, text)),
    run: async (file) => (await made.seatrial(['run', file])).stdout,
  };
}

needs('helm')('the case of a finding', () => {
  test('fails for its own cause alone, and passes once the migration or the chart is mended', async () => {
    const state = [stamp(1), of('app', 'shop/app'), of('app', 'mall/store'), of('web', 'shop/web'), ...others];
    const made = await repros({}, state);
    const [[loss, sameLoss], [render]] = [made.of('data-loss'), made.of('render')];
    expect([sameLoss, fs.readdirSync(`${made.folder}/.seatrial/rehearse`).length]).toEqual([loss, 2]);
    expect(made.names(render)).toEqual(['ConfigMap/schema-version', 'HelmRelease/web']);
    expect(await made.run(loss)).toMatch(/not ok[^]* is lost\n/);
    expect(await made.run(render)).toMatch(/not ok[^]*size is required/);
    made.mend({
      ...chain({ 1: 'kubectl annotate pvc -A --all helm.sh/resource-policy=keep' }),
      'new/web/values.yaml': 'size: big',
    });
    for (const file of [loss, render]) expect(await made.run(file)).toMatch(/^ok 1/m);
  });

  test('passes once it is mended, although a loss that is accepted remains', async () => {
    const old = chart('old/app', { claim: claim(), cache: claim('cache') });
    const made = await repros(old, [stamp(1), of('app', 'shop/app')], [...CHARTS, '--accept-loss', 'pvc/shop/cache']);
    const file = made.of('data-loss').find(Boolean);
    expect(await made.run(file)).toMatch(/not ok[^]*shop\/app is lost/);
    made.mend(chain({ 1: KEEP }));
    expect(await made.run(file)).toMatch(/^ok 1/m);
  });

  test('keeps what a migration asks for by name, wherever it is', async () => {
    const guarded = (body) => chain({ 1: `if kubectl get cm switch -n elsewhere; then ${body}; fi` });
    const made = await repros(guarded('true'), [
      stamp(1),
      of('app', 'shop/app'),
      object('ConfigMap', 'elsewhere/switch'),
      ...others,
    ]);
    made.mend(guarded(KEEP));
    expect(await made.run(made.of('data-loss')[0])).toMatch(/^ok 1/m);
  });

  test('ends at the migration that loses the claim, and needs no charts', async () => {
    const DELETE = 'kubectl delete hr app -n shop';
    const made = await repros(chain({ 1: DELETE, 2: 'true' }), [stamp(1), of('app', 'shop/app'), ...others]);
    const [file] = made.of('data-loss');
    expect(made.read(file)).not.toMatch(/^ {4}(charts|attempts):/m);
    expect(await made.run(file)).toMatch(/not ok[^]*its HelmRelease is deleted/);
    made.mend(chain({ 1: `kubectl patch hr app -n shop --type merge -p '{"spec":{"suspend":true}}'; ${DELETE}` }));
    expect(await made.run(file)).toMatch(/^ok 1/m);
  });

  test('of a refused upgrade on a snapshot holds no value of a Secret', async () => {
    const valuesFrom = [{ kind: 'Secret', name: 'login' }];
    const withClass = (name) => claim().replace('spec: {', `spec: {storageClassName: ${name}, `);
    const files = {
      ...chart('old/db', { claim: withClass('slow') }),
      ...chart('new/db', { claim: withClass('fast') }, { version: '2.0.0' }),
    };
    const items = [
      stamp(1),
      of('db', 'shop/db', {}, { valuesFrom }),
      secret('shop/login', { 'values.yaml': 'password: hunter2hunter2' }),
    ];
    const state = snapshot(['secrets', 'persistentvolumeclaims', 'helmreleases.helm.toolkit.fluxcd.io'], items);
    const made = await repros(files, { ...state, seatrial: { ...state.seatrial, takenAt: '2026-01-01T00:00:00Z' } });
    const [file] = made.of('upgrade-fails');
    expect(made.names(file)).toContain('Secret/login');
    expect(made.read(file)).not.toMatch(new RegExp(`hunter2|${btoa('password: hunter2hunter2')}`));
    expect(await made.run(file)).toMatch(/not ok[^]*spec is immutable/);
    made.mend(chart('new/db', { claim: withClass('slow'), settings: configMap('db') }, { version: '2.0.0' }));
    expect(await made.run(file)).toMatch(/^ok 1/m);
  });

  test.each([['--no-bisect'], ['--accept-loss=pvc/shop/app']])('is not written with %s', async (flag) => {
    const made = await repros({}, [stamp(1), of('app', 'shop/app')], [...CHARTS, flag]);
    expect([made.of('data-loss'), fs.existsSync(`${made.folder}/.seatrial`)]).toEqual([[undefined], false]);
  });
});
