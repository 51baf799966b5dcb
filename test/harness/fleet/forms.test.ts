import { expect, test } from 'vitest';
import { needs } from '../../needs.ts';
import { configMap, fleet, found, names, yaml } from './fleet.ts';

needs('git')('a fleet that needs no flux', () => {
  test('is a file', async () => {
    const made = fleet({ 'all.yaml': yaml({ apiVersion: 'v1', kind: 'List', items: [configMap('a')] }) });
    made.change({ 'all.yaml': JSON.stringify(configMap('a')) + JSON.stringify(configMap('b')) });
    const { surveyed } = await made.open({ base: made.base }, 'all.yaml');
    expect([names(surveyed.old.objects), names(surveyed.new.objects)]).toEqual([['a'], ['a', 'b']]);
    made.change({ 'all.yaml': yaml(configMap('a'), { metadata: { name: 'b' } }) });
    expect(await made.errors({}, 'all.yaml')).toEqual(['all.yaml:4: this object has no apiVersion and no kind']);
  });

  test('is a chart, with the values of each revision', async () => {
    const made = fleet({
      'charts/root/Chart.yaml': '',
      'a.yaml': 'm: {x: 1, z: 1}',
      '.gitignore': 'own.yaml',
      'own.yaml': 'own: 1',
    });
    made.change({ 'b.yaml': 'm: {x: 2}' });
    const values = ['a', 'b', 'own'].map((name) => `${made.folder}/${name}.yaml`);
    const opened = await made.open(
      { base: made.base },
      { chart: `${made.folder}/charts/root`, values, namespace: 'flux-system' },
    );
    expect(found(opened, 'root', 'HelmRelease', 'old').spec.values).toEqual({ m: { x: 1, z: 1 }, own: 1 });
    expect(found(opened, 'root', 'HelmRelease').spec).toMatchObject({
      chart: { spec: { chart: './charts/root', reconcileStrategy: 'Revision' } },
      values: { m: { x: 2, z: 1 }, own: 1 },
    });
    expect(names(opened.surveyed.new.objects, 'Namespace')).toEqual(['flux-system']);
  });

  test.each([['./print.sh ../a.yaml'], [['sh', 'print.sh', '../a.yaml']]])(
    'is a new command %j on the old files',
    async (command) => {
      const made = fleet({ 'a.yaml': yaml(configMap('old')) });
      made.change({
        'a.yaml': yaml(configMap('new')),
        'ci/print.sh': '#!/bin/sh\ncd "$(dirname "$0")"; cat "$1"; . ./charts.sh',
        'ci/charts.sh': 'echo ---; echo "charts: {a: ../x, $KUBECONFIG: {chart: y2, valuesFiles: [y2/v.yaml]}}"',
      });
      const opened = await made.open({ base: made.base }, { command, folder: `${made.folder}/ci` });
      expect([names(opened.surveyed.old.objects), names(opened.surveyed.new.objects)]).toEqual([['old'], ['new']]);
      expect(opened.old.named).toEqual({
        a: { chart: 'x' },
        '/dev/null': { chart: 'ci/y2', valuesFiles: ['ci/y2/v.yaml'] },
      });
    },
  );

  test('is a command, whose failure names it and the revision', async () => {
    const made = fleet({ README: '' });
    const spec = { command: 'cat a.yaml 2>/dev/null || { echo no file >&2; exit 3; }', folder: made.folder };
    const failure = (where) => `fleet.command: \`${spec.command}\` failed ${where} (exit 3)\n  no file`;
    await expect(made.open({ base: 'HEAD' }, spec)).rejects.toThrow(failure('in the working tree'));
    made.change({ 'a.yaml': yaml(configMap('a')) });
    const { old } = await made.open({ base: 'HEAD' }, spec);
    expect((await old.build(old.root, () => undefined)).errors).toEqual([failure('at HEAD')]);
  });
});
