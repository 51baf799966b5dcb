import { describe, expect, test } from 'vitest';
import { bash, deployment, LABEL_ALL, object, probing, release, STAMPING } from './probing.ts';

const settings = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'a', name: 'c' },
  data: { mode: 'new', size: '3' },
};

describe('no false alarm', () => {
  test.each([
    [
      'times, random values and names made from them',
      'rerun,kill',
      [
        'kubectl create configmap "backup-$(date +%s)" -n a --from-literal a=b',
        `echo '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"generateName":"log-"}}' | kubectl create -f -`,
        'kubectl delete service web --ignore-not-found; kubectl create service clusterip web --tcp 80',
        'kubectl annotate hr web -n a --overwrite "token=$RANDOM$RANDOM$RANDOM" "note=moved on $(date)"',
      ],
    ],
    [
      'a field that the script sets whatever it holds',
      'race',
      ['kubectl get cm c -n a', `kubectl patch cm c -n a -p '{"data":{"mode":"new"}}'`],
      [settings],
    ],
    [
      'a neighbour that lacks the Secret which each release needs',
      'names',
      [
        'for name in $(kubectl get hr -n a -o name); do',
        '  kubectl label "$name" -n a --overwrite x=y; kubectl label secret "${name#*/}-auth" -n a --overwrite x=y',
        'done',
      ],
      [release('a/web', {}), object('Secret', 'a/web-auth')],
    ],
    ['a call that is retried for good', 'fault', [`until ${LABEL_ALL}; do sleep 5; done`]],
    [
      'the pods, claims and times that controllers make',
      'rerun,kill,names,stall',
      [
        LABEL_ALL,
        'kubectl rollout restart deploy/web -n a; kubectl rollout status deploy/web -n a --timeout 60s',
        'kubectl delete pods -l app=web -n a --timeout 60s',
      ],
      [release('a/web', {}), deployment('a/web')],
    ],
    [
      'releases that are chosen by name',
      'names,scale',
      [`kubectl get hr -A --field-selector metadata.name=web -o name >/dev/null`, 'kubectl label hr web -n a x=y'],
    ],
    [
      'a value that is made from the name',
      'scale',
      [
        `kubectl get hr -A -o json | jq '.items[].metadata |= (.labels.id = (.name | explode | add | tostring))' |`,
        'kubectl replace -f - >/dev/null',
      ],
    ],
    [
      'a release that depends on the odd one',
      'shapes',
      [
        `on=$(kubectl get hr web -n a --ignore-not-found -o json | jq '.spec.values.on?')`,
        'if [[ $on == true ]]; then kubectl label hr api -n b x=y; fi',
      ],
      [release('a/web', { on: true }), release('b/api')],
    ],
  ])('for %s', async (_, only, lines, items) => {
    const report = await probing(bash(...lines, STAMPING), items).probe('--only', only);
    expect(report).toMatchObject({ findings: [], inconclusive: [], exitCode: 0 });
    expect(Object.values(report.tried)).not.toContain(0);
  });

  test('for a shape that the schema refuses', async () => {
    const spec = { type: 'object', properties: { size: { type: 'string' } } };
    const version = { name: 'v1', served: true, storage: true };
    const items = [
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'widgets.example.com' },
        spec: { versions: [{ ...version, schema: { openAPIV3Schema: { type: 'object', properties: { spec } } } }] },
      },
      { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { namespace: 'a', name: 'w' }, spec: { size: 'S' } },
    ];
    const script = bash(`kubectl get widgets -A -o json | jq '.items[].spec.size | values | ascii_downcase'`, STAMPING);
    expect(await probing(script, items).probe('--only', 'shapes')).toMatchObject({
      findings: [],
      tried: { shapes: 2 },
    });
    const { findings } = await probing(script, items.slice(1)).probe('--only', 'shapes');
    expect(findings).toMatchObject([{ message: expect.stringContaining('spec.size of Widget/a/w is false') }]);
  });
});

test('a time in a report does not hide the rest of it', async () => {
  const script = bash(
    `todo=$(kubectl get hr -A -l '!tier' -o 'jsonpath={.items[*].metadata.name}')`,
    LABEL_ALL,
    'kubectl annotate cm version -n system --overwrite "moved=at $(date +%s): $todo"',
    STAMPING,
  );
  const project = probing(script);
  const { findings } = await project.probe('--only', 'rerun', '--out', 'found');
  expect(findings).toMatchObject([{ outcome: 'the state changes' }]);
  expect((await project.seatrial(['run', 'found'])).exitCode).toBe(1);
});

test('one more revision of a helm release is no change, but a different one is', async () => {
  const rerun = (revision) => {
    const state = [1, 2].map((n) => ({
      helm: 'a/app',
      revision: n,
      status: n > 1 ? 'deployed' : 'superseded',
      values: { n },
    }));
    const project = probing(bash(`helm rollback app ${revision} -n a`));
    project.write('cases/a.case.yaml', { cases: [{ name: 'back', script: '../migrate', state }] });
    return project.json(['--only', 'rerun']);
  };
  expect(await rerun('1')).toMatchObject({ findings: [], exitCode: 0 });
  expect((await rerun('')).findings).toMatchObject([{ outcome: 'the state changes' }]);
});

test('a scratch object that a retry leaves behind need not exist once the script is mended', async () => {
  const project = probing(
    bash('if kubectl create cm lock -n a; then', LABEL_ALL, 'kubectl delete cm lock -n a', 'fi', STAMPING),
  );
  const { findings } = await project.probe('--only', 'kill', '--out', 'found');
  expect(findings[0].evidence.difference).toContain('+ ConfigMap/a/lock');
  expect((await project.seatrial(['run', 'found'])).exitCode).toBe(1);
  project.write('migrate', bash(LABEL_ALL, STAMPING));
  expect((await project.seatrial(['run', 'found'])).exitCode).toBe(0);
});
