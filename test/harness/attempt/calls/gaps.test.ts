import { expect, test } from 'vitest';
import * as manifests from '../../../fakes/controllers/manifests.ts';
import { project } from '../../../project.ts';

const labels = { app: 'web' };
const spec = { containers: [{ name: 'c', image: 'web' }] };
const web = (replicas = 1) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { namespace: 'a', name: 'web' },
  spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
});
const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace: 'a', name: 'web-1', labels }, spec };
const NOTE = 'finds nothing, since the state has Deployment/a/web but none of its pods';

test.each([
  ['kubectl get pods -n a -l app=web', [web()], true],
  ['kubectl get pods -A', [web()], true],
  ['kubectl get pods -n a -l app=db', [web()], false],
  ['kubectl get pods -n default', [web()], false],
  ['kubectl get pods -n a --field-selector status.phase=Failed', [web()], false],
  ['kubectl get pods -n a', [web(0)], false],
  ['kubectl scale deploy web -n a --replicas 0; kubectl get pods -n a', [web()], false],
  ['kubectl delete pod web-1 -n a; kubectl get pods -n a', [web(), pod], false],
])('%s (row %#) is noted: $2', async (script, items, isNoted) => {
  const { seatrial } = project({ 'state.json': { items } });
  const { stderr, exitCode } = await seatrial(['exec', '--state=state.json', '--', 'sh', '-ec', script]);
  expect([exitCode, stderr.includes(NOTE)]).toEqual([0, isNoted]);
});

test.each([['rehearse'], ['probe', '--only=rerun']])('%s gives the note too', async (...command) => {
  const script = 'kubectl get pods -n a; kubectl create cm done';
  const { seatrial } = project({ 'state.json': { items: [web(), { release: 'a/db' }] } });
  const flags = ['--state=state.json', '--with={complete: true}', '--controllers=deletion'];
  expect((await seatrial([...command, ...flags, '--', 'sh', '-ec', script])).stdout).toContain(NOTE);
});

test.each([
  ['all', 0, false],
  ['none', 1, true],
])('with the controllers %s, a drain exits %i, and its wait is unmet: %s', async (controllers, exit, isUnmet) => {
  const items = [manifests.node('a'), manifests.pod('one', { nodeName: 'a' })];
  const { seatrial } = project({ 'state.json': { apiVersion: 'v1', kind: 'List', items } });
  const drain = 'kubectl drain a --force --timeout=20s'.split(' ');
  const { exitCode, stderr } = await seatrial([
    'exec',
    '--state=state.json',
    `--controllers=${controllers}`,
    '--',
    ...drain,
  ]);
  expect([exitCode, stderr.includes('never happened')]).toEqual([exit, isUnmet]);
});

test('a loop around a call that is not modelled is reported once', async () => {
  const cases = [
    {
      name: 'loop',
      script: { inline: 'for i in 1 2 3; do kubectl logs p 2>/dev/null; done; true' },
      expect: { exit: 0 },
    },
  ];
  const { stdout } = await project({ 'a.case.yaml': { cases } }).seatrial(['run', '.']);
  expect(stdout.match(/not modelled: kubectl logs/g)).toHaveLength(1);
});

test('a wait for a stalled object points to `stalled`, and not to a reaction', async () => {
  const { seatrial } = project({
    'state.json': { items: [manifests.node('a'), manifests.pod('one', { nodeName: 'a' })] },
  });
  const keys = '--with={controllers: all, stalled: ["pod/*/one"]}';
  const drain = 'kubectl drain a --force --timeout=20s'.split(' ');
  const { stderr } = await seatrial(['exec', '--state=state.json', keys, '--', ...drain]);
  expect(stderr).toContain('never happened (that is meant, if `stalled` names it)');
});

test.each(['', ' --timeout 5s'])(
  'a deletion%s that a finalizer holds names it, and the reaction that ends it',
  async (flag) => {
    const metadata = { name: 'main', namespace: 'default', finalizers: ['example.com/flush'] };
    const { seatrial } = project({ 'state.yaml': { apiVersion: 'example.com/v1', kind: 'Ledger', metadata } });
    const command = `--controllers all --state state.yaml -- kubectl delete ledger main${flag}`.split(' ');
    const { stderr } = await seatrial(['exec', ...command]);
    expect(stderr).not.toContain('controllers: all');
    const [, reaction] = /the finalizer example.com\/flush: `(.*?)`/.exec(stderr);
    expect((await seatrial(['exec', '--with', `{reactions: [${reaction}]}`, ...command])).exitCode).toBe(0);
  },
);
