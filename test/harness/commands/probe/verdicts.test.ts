import { describe, expect, test } from 'vitest';
import { project } from '../../../project.ts';
import { withEnoughTime } from '../../../time-limit.ts';
import { bash, deployment, LABEL_ALL, probing, release, STAMPING } from './probing.ts';

test('a masked field must still have been set', async () => {
  const script = bash('kubectl annotate hr web -n a --overwrite "at=$(date +%s)" || true', STAMPING);
  const { findings } = await probing(script, [release('a/web', {}, { annotations: { at: '1' } })]).probe(
    '--only',
    'fault',
  );
  expect(findings).toMatchObject([{ message: expect.stringMatching(/annotations.at "\d+" -> "1"/) }]);
});

describe('a warning', () => {
  test.each([
    ['exit 0 with the stamp held back', 'fault', [`${LABEL_ALL} || exit 0`], /exits 0 with the stamp held back/],
    [
      'an abort that names the release',
      'shapes',
      [
        `kubectl get hr web -n a -o json | jq -e '.spec.values | objects' || { echo "a/web is odd" >&2; exit 1; }`,
        LABEL_ALL,
      ],
      /aborts, naming the release/,
    ],
    [
      'an abort that names a missing prerequisite',
      'empty',
      ['kubectl get hr web -n a || { echo "install the release web first" >&2; exit 1; }', LABEL_ALL],
      /aborts, naming what is missing/,
    ],
    [
      'a race on a field that the script pauses and restores',
      'race',
      [
        `size=$(kubectl get deploy web -n a -o 'jsonpath={.spec.replicas}')`,
        'for n in 0 "$size"; do kubectl scale deploy web -n a --replicas "$n"; done',
      ],
      /pauses and restores/,
      [deployment('a/web')],
    ],
    [
      'a password that each run generates anew',
      'rerun',
      [
        'kubectl create secret generic db -n a --from-literal "p=$RANDOM$RANDOM" --dry-run=client -o yaml | kubectl apply -f -',
      ],
      /a Secret gets new values \(Secret\/a\/db\)/,
    ],
    [
      'a release that only a line of progress names',
      'shapes',
      [
        'echo "looking at a/web"',
        `if kubectl get hr web -n a -o json | jq -e '.spec.values | objects' >/dev/null; then ${LABEL_ALL} >/dev/null; fi`,
      ],
      /nothing new is said of it/,
    ],
  ])('is all that %s gets', async (_, only, lines, message, items = [release('a/web', {})]) => {
    const project = probing(bash(...lines, STAMPING), items);
    const { findings, exitCode } = await project.probe('--only', only, '--out', 'found');
    expect(findings).toMatchObject([{ severity: 'warning', message: expect.stringMatching(message) }]);
    expect(exitCode).toBe(0);
    expect((await project.seatrial(['run', findings[0].repro])).exitCode).toBe(1);
  });

  test("is given once for all the stops on kubectl's word that something is missing", async () => {
    const script = bash('kubectl label hr web -n a x=y', 'kubectl scale deploy -l app=web -n a --replicas 0', STAMPING);
    const items = [
      release('a/web', {}),
      { ...deployment('a/web'), metadata: { namespace: 'a', name: 'web', labels: { app: 'web' } } },
    ];
    expect(await probing(script, items).probe('--only', 'empty')).toMatchObject({
      exitCode: 0,
      findings: [{ severity: 'warning', triggers: [{}, {}] }],
    });
  });

  test.each([
    ['hides what is missing', ['kubectl label hr web -n a x=y 2>/dev/null', STAMPING]],
    ['has stamped already', [STAMPING, 'kubectl label hr web -n a x=y']],
    ['passes on an empty list', ['kubectl get hr -n a -o name | xargs kubectl delete -n a', STAMPING]],
  ])('is not what an abort gets that %s', async (_, lines) => {
    expect((await probing(bash(...lines)).probe('--only', 'empty')).findings).toMatchObject([{ severity: 'error' }]);
  });

  test('is not what an abort gets for naming a namesake', async () => {
    const script = bash(
      'kubectl get hr -A >/dev/null; echo "a/db is fine, and so is b/other"',
      `kubectl get hr db -n b -o json | jq .spec.values.size`,
      STAMPING,
    );
    const { findings } = await probing(script, [release('a/db', {}), release('b/db', {})]).probe('--only', 'shapes');
    expect(findings).toMatchObject([{ severity: 'error', outcome: 'the script aborts without naming the release' }]);
  });
});

describe('an experiment is inconclusive after', () => {
  const onNoise = (handler, ...flags) =>
    probing(bash(`[[ $(kubectl get hr -A 2>&1) != *Warning* ]] || { ${handler}; }`, LABEL_ALL, STAMPING)).probe(
      '--only',
      'noise',
      ...flags,
    );
  const inconclusive = (message) => ({
    findings: [],
    inconclusive: [{ probe: 'noise', message: expect.stringMatching(message) }],
    exitCode: 3,
  });

  test.each([
    ['an unmet wait', 'kubectl wait hr/web -n a --for condition=Tested --timeout 5s', /only a controller/],
    ['a poll that gives up', 'for _ in 1 2 3; do kubectl get hr web -n a; sleep 5; done; exit 1', /only a controller/],
    ['an unmodelled call', 'kubectl port-forward pod/x 80 || true', /not modelled/],
  ])('%s', async (_, handler, message) => {
    expect(await onNoise(handler)).toMatchObject(inconclusive(message));
  });

  test('a timeout', async () => {
    // The limit also holds for the clean run and for the other experiment, which have to finish.
    const report = await withEnoughTime(
      (seconds) => onNoise('while :; do :; done', '--timeout', String(seconds)),
      (report) => report.inconclusive?.length === 1 && report.tried?.noise > 0,
    );
    expect(report).toMatchObject(inconclusive(/time limit/));
  });
});

test('a finding that does not come again is inconclusive', async () => {
  const script = bash(
    `cd '${project().folder}'`,
    `[[ $(kubectl get hr -A 2>&1) != *Warning* ]] || ! mkdir once`,
    '[[ ! -d once || -e seen ]] || { touch seen; exit 1; }',
    LABEL_ALL,
    STAMPING,
  );
  const report = await probing(script).probe('--only', 'noise', '-j', '1');
  expect(report).toMatchObject({
    findings: [],
    inconclusive: [{ message: expect.stringContaining('not every time') }],
  });
});

test("a case's reaction does not make a script's clones look damaged", async () => {
  const script = {
    inline: 'kubectl get hr -A -o name | while read -r hr; do kubectl label -n a "$hr" --overwrite seen=yes; done',
  };
  const reactions = [{ before: { verb: 'label' }, patch: { spec: { suspend: true } } }];
  const { seatrial } = project({
    'x.case.yaml': { script, reactions, cases: [{ name: 'x', state: [{ release: 'a/web' }] }] },
  });
  const { stdout } = await seatrial(['probe', 'x.case.yaml', '--only', 'names']);
  expect(stdout).toMatch(/^0 errors, 0 warnings and 0 inconclusive in [1-9]/m);
});

test.each([
  ['a script that makes no call', ['exit 0'], [], /does no work/],
  ['a script that only reads its stamp', ['kubectl get cm version -n system'], ['--only', 'rerun'], /does no work/],
  ['a probe that has no experiment', [LABEL_ALL, STAMPING], ['--only', 'race'], /nothing was tried/],
])('%s is inconclusive', async (_, lines, flags, message) => {
  expect(await probing(bash(...lines)).probe(...flags)).toMatchObject({
    exitCode: 3,
    inconclusive: [{ message: expect.stringMatching(message) }],
  });
});
