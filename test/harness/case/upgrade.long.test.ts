import { execa } from 'execa';
import { expect, test } from 'vitest';
import { run } from '../../../harness/index.ts';
import '../../../harness/vitest.ts';
import { needs } from '../../needs.ts';
import { object } from '../../outcome.ts';
import { project } from '../../project.ts';
import { chart, claim, configMap } from '../upgrade/charts.ts';
import { APP, CHARTS, FILES, KEEP, upgraded } from './shop.ts';

const WEB = { release: 'shop/web', chart: 'web' };
const SIZED = { ...WEB, values: { size: 'small' } };
const LOST = ['pvc/shop/app'];
const PASSED = /^passed$/;

needs('helm')('the upgrade as an attempt', () => {
  test.each([
    [
      { state: [WEB], expect: { count: { hr: 1 } } },
      /upgrade of HelmRelease\/shop\/web fails\n +cause: .*size is required/,
    ],
    [{ state: [WEB], expect: { failed: ['hr/shop/web'] } }, PASSED],
    [{ state: [WEB], expect: { failed: { 'hr/shop/*': 'size is required' } } }, PASSED],
    [
      { state: [WEB], expect: { failed: { 'hr/shop/web': 'timeout' } } },
      /the error of HelmRelease\/shop\/web is not as/,
    ],
    [{ state: [SIZED], expect: { failed: ['hr/shop/web'] } }, /hr\/shop\/web does not fail[^]*actual: +upgraded/],
    [{ state: [SIZED], expect: { failed: ['shop/web'] } }, /names no HelmRelease/],
    [{ state: [SIZED], expect: { lost: [] } }, /cannot fail: the cluster held no claim/],
    [{ acceptLoss: [{ object: 'pvc/shop/app', reason: 'a cache' }] }, PASSED],
    [{ acceptLoss: [{ object: 'pvc/shop/other', reason: 'a cache' }] }, /shop\/app is lost/],
    [{ controllers: ['flux'], expect: { lost: LOST } }, /deletion controllers, which did not run/],
    [{ controllers: 'none' }, /needs `flux` among the controllers/],
    [{ state: [] }, /proves nothing: the cluster has no HelmRelease/],
    [{ state: [{ ...APP, chart: 'ap' }] }, /no release has a chart here[^]*shop\/app: .*no chart here is named ap\n/],
    [{ charts: { old: 'old', new: 'old' } }, /no release is upgraded/],
    [{ charts: { new: 'new' } }, /shop\/app: not rehearsed: neither its Secret nor its old chart/],
    [
      { state: [{ ...APP, spec: { kubeConfig: { secretRef: { name: 'far' } } } }] },
      /not rehearsed: it is in another cluster/,
    ],
    [
      { state: [WEB], charts: { old: 'new', new: 'old' } },
      /its old chart cannot be installed on this state: .*size is required/,
    ],
    [{ expect: { lost: LOST, calls: 'none' } }, /the upgrade runs no script, so it has no `calls`/],
    [{ expect: { lost: LOST, objects: { 'cm/shop/app': { '$.data.v': 'new' } }, count: { pvc: 0 } } }, PASSED],
    [{ expect: { lost: LOST, changed: { exactly: ['cm/shop/app', 'pvc/shop/app'] } } }, PASSED],
    [{ expect: { lost: LOST, untouched: ['cm/shop/app'] } }, /ConfigMap\/shop\/app was written to/],
    [
      { state: [APP, object('v1', 'ConfigMap', 'shop/own')], expect: { lost: LOST, untouched: ['cm/shop/own'] } },
      PASSED,
    ],
    [{ stalled: ['deploy/shop/wbe'], expect: { lost: LOST } }, /names no object that the cluster ever held/],
  ])('%j', async (keys, result) => {
    expect(await upgraded({ upgrade: true, expect: { failed: 'none' }, ...keys })).toMatch(result);
  });

  test('a script before it must lose nothing either', async () => {
    const attempts = [{ script: { inline: 'kubectl delete hr app -n shop' } }, { upgrade: true }];
    expect(await upgraded({ state: [APP, SIZED], attempts })).toMatch(/attempt 1 of 2: .*shop\/app is lost/);
  });

  test('a reaction that is still due when it starts has never acted', async () => {
    const reactions = [{ after: { verb: 'annotate' }, delay: 9000, patch: { metadata: { labels: { a: 'b' } } } }];
    const attempts = [{ script: { inline: KEEP }, reactions }, { upgrade: true }];
    expect(await upgraded({ attempts })).toMatch(/attempt 1 of 2: .*reaction/);
  });

  test('a loss in only one order fails it', async () => {
    const files = {
      ...chart('old/heir', { settings: configMap('heir') }),
      ...chart('new/heir', { claim: claim('app') }, { version: '2.0.0' }),
    };
    const state = [APP, { release: 'shop/heir', chart: 'heir' }];
    expect(await upgraded({ state, upgrade: true, expect: { lost: [] } }, files)).toMatch(/shop\/app is lost/);
  });

  test('run() gives what was lost and what failed, for the matchers', async () => {
    const result = await run({ state: [APP, WEB], charts: CHARTS, upgrade: true }, { folder: project(FILES).folder });
    expect(result.lost).toEqual(['PersistentVolumeClaim/shop/app']);
    expect(result.failed).toEqual({ 'HelmRelease/shop/web': expect.stringContaining('size is required') });
    expect(result).toMeet({ lost: LOST, failed: ['hr/shop/web'] });
    expect(result).not.toMeet({ lost: 'none' });
    expect(() => expect(result).not.toMeet({ lost: ['pvc/shop/ap'] })).toThrow('never existed');
  });
});

needs('helm', 'git')('the commands on a case with an upgrade', () => {
  const withCases = (cases, defaults = {}) =>
    project({
      ...FILES,
      migrate: `#!/bin/bash\n${KEEP}\n`,
      'cases/a.case.yaml': {
        script: '../migrate',
        state: [APP],
        charts: { old: '../old', new: '../new' },
        ...defaults,
        cases,
      },
    });
  const KEPT = { name: 'kept', attempts: [{}, { upgrade: true }] };
  const ALONE = { name: 'alone', upgrade: true, expect: { lost: LOST } };

  test("the file's script, faults and checks of a script are not the upgrade's", async () => {
    const defaults = { expect: { warnings: 'none' }, faults: [{ call: { verb: 'annotate' }, warning: 'slow' }] };
    expect((await withCases([KEPT, ALONE], defaults).seatrial(['run'])).stdout).toBe('1..2\nok 1 kept\nok 2 alone\n');
  });

  test('a red proof may edit the migration, or a chart whose old version is in git', async () => {
    const red = [
      { name: 'script', replace: '=keep', with: '=kept', fails: 'it lacks keep' },
      {
        name: 'chart',
        file: '../new/app/templates/settings.yaml',
        replace: "'new'",
        with: '\'{{ fail "no" }}\'',
        fails: 'fails',
      },
      { name: 'harmless', file: '../new/app/templates/settings.yaml', replace: "'new'", with: "'newer'" },
    ];
    const { folder, seatrial, write } = withCases([{ ...KEPT, red }], { charts: { new: '../new', base: 'HEAD' } });
    const commit = 'git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm old';
    await execa('sh', ['-c', `rm -r new && mv old new && ${commit} && rm -r new`], { cwd: folder });
    for (const [name, text] of Object.entries(FILES)) write(name, text);
    const { stdout } = await seatrial(['run']);
    expect(stdout.match(/red proof .*/g)).toEqual(['red proof "harmless": the case stays green under this edit']);
  });

  test('mutate counts a loss as noticed, and coverage counts the script', async () => {
    const { seatrial } = withCases([KEPT, ALONE]);
    const { mutants } = JSON.parse((await seatrial(['mutate', '-F', 'json'])).stdout);
    expect(mutants).toContainEqual(
      expect.objectContaining({ status: 'killed', reason: expect.stringContaining('is lost') }),
    );
    const { stdout, stderr } = await seatrial(['run', '--coverage']);
    expect(stdout + stderr).toMatch(/migrate +1\/1 +100%/);
  });

  test('probe takes the scripts before and after it, and says that it passes over the upgrade', async () => {
    const after = {
      script: { inline: '[ "$(kubectl get cm app -n shop -o jsonpath={.data.v})" = new ] && kubectl create cm done' },
    };
    const { seatrial } = withCases([{ name: 'all', attempts: [{}, { upgrade: true }, after] }, ALONE]);
    const { stdout, stderr, exitCode } = await seatrial(['probe', '--only', 'noise']);
    expect(stderr).toContain('only scripts are probed');
    expect(exitCode, stdout + stderr).toBe(0);
  });
});
