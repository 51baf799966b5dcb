import { expect, onTestFinished, test, vi } from 'vitest';
import { run, runCases } from '../../../harness/index.ts';
import '../../../harness/vitest.ts';
import { needs } from '../../needs.ts';
import { project } from '../../project.ts';
import { APP, CHARTS, FILES, KEEP, upgraded } from './shop.ts';

const script = { inline: 'true' };

test.each([
  [{ upgrade: true, script }, 'the upgrade runs no script, so it takes no script'],
  [{ attempts: [{ script }, { upgrade: true, faults: [] }] }, 'so it takes no faults'],
  [{ attempts: [{ upgrade: true }, { script }, { upgrade: true }] }, 'only one attempt can be the upgrade'],
  [{ attempts: [{ upgrade: true }] }, 'an upgrade alone is written `upgrade: true`'],
  [{ upgrade: true, charts: {} }, 'an upgrade needs charts'],
  [{ upgrade: true, attempts: [{ script }] }, 'upgrade has no effect, since no attempt is the upgrade'],
  [{ script }, 'charts has no effect'],
  [{ script, charts: {}, acceptLoss: [{ object: 'pvc/shop/app', reason: 'a cache' }] }, 'acceptLoss has no effect'],
])('%j is refused', async (keys, message) => {
  expect(await upgraded(keys)).toContain(message);
});

test.each([
  ['', 'skipped'],
  ['true', 'failed'],
])('with CI="%s", a case that needs a missing program is %s', async (CI, status) => {
  vi.stubEnv('CI', CI);
  onTestFinished(() => vi.unstubAllEnvs());
  const cases = ['no-such-program', 'bash'].map((name) => ({
    name,
    needs: [name],
    script: { command: [name, '--version'] },
  }));
  const outcomes = await runCases(project({ 'a.case.yaml': { standalone: true, cases } }).folder);
  expect(outcomes.map((each) => each.status)).toEqual([status, 'passed']);
});

needs('helm')('with helm', () => {
  test('an upgrade must lose nothing unless the case says so, and the failure gives the cause and the mend', async () => {
    expect(await upgraded({ upgrade: true, expect: { failed: 'none' } })).toMatch(
      /shop\/app is lost\n +cause: .* <- pruned by the upgrade of shop\/app: .*\n +mend: .*resource-policy=keep/,
    );
    expect(await upgraded({ upgrade: true, expect: { lost: ['pvc/shop/app'] } })).toBe('passed');
  });

  test("an accepted loss of the case's own must happen, but not one that many cases share", async () => {
    const [used, stale] = ['app', 'gone'].map((name) => ({ object: `pvc/shop/${name}`, reason: 'a cache' }));
    const cases = [
      { name: 'stale', acceptLoss: [used, stale] },
      { name: 'optional', acceptLoss: [used, { ...stale, optional: true }] },
      { name: 'shared' },
    ];
    const { stdout } = await project({
      ...FILES,
      'seatrial.yaml': { acceptLoss: [stale] },
      'a.case.yaml': { state: [APP], charts: CHARTS, upgrade: true, acceptLoss: [used, stale], cases },
    }).seatrial(['run', 'a.case.yaml']);
    expect(stdout.match(/^(not )?ok .*/gm)).toEqual(['not ok 1 stale', 'ok 2 optional', 'ok 3 shared']);
    expect(stdout).toContain('pvc/shop/gone is accepted as lost, but is not lost');
  });

  test('`.not` of one failed release does not pass because another fails too', async () => {
    const state = ['a', 'b'].map((name) => ({ release: `shop/${name}`, chart: 'web' }));
    const result = await run({ state, charts: CHARTS, upgrade: true }, project(FILES));
    expect(() => expect(result).not.toMeet({ failed: ['hr/shop/a'] })).toThrow('holds, but should not');
  });

  test('scripts run before it on the old chart, and after it on the new', async () => {
    const read = (stdout, more = 'true') => ({
      script: { inline: `kubectl get cm app -n shop -o jsonpath={.data.v} && ${more}` },
      expect: { stdout },
    });
    const attempts = [read('old', KEEP), { upgrade: true, expect: { lost: [] } }, read('new')];
    expect(await upgraded({ attempts })).toBe('passed');
  });
});
