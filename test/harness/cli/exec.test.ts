import { expect, test } from 'vitest';
import { project } from '../../project.ts';

const FLEET = '{"items":[{"metadata":{"namespace":"t","name":"f"},"spec":{"values":false}}]}';

test('a bare list of releases is a state, and odd values reach jq as they are', async () => {
  const { seatrial } = project({
    'hrlist.json': FLEET,
    script: "kubectl get hr -A -o json | jq -c '.items[].spec'; cat; exit 3",
  });
  const result = await seatrial(['exec', '--state', 'hrlist.json', '--', 'bash', 'script'], { input: 'typed' });
  expect(result).toMatchObject({ exitCode: 3, stdout: '{"values":false}\ntyped', stderr: '' });
});

test('the log has a line a call, and a saved state reads back', async () => {
  const { seatrial, read } = project({ 'fleet.json': FLEET });
  const patch = '{"spec":{"values":{"id":9007199254740993,"__proto__":1}}}';
  const command = ['kubectl', '-n', 't', 'patch', 'hr/f', '--type=merge', '-p', patch];
  await seatrial(['exec', '--state=fleet.json', '--log=log', '--save-state=after.json', '--', ...command]);
  const target = { type: 'helmreleases.helm.toolkit.fluxcd.io', namespace: 't', name: 'f' };
  expect(JSON.parse(read('log'))).toMatchObject({
    command: 'kubectl',
    verb: 'patch',
    targets: [target],
    wrote: [target],
    exit: 0,
  });
  const { stdout } = await seatrial(
    'exec --state after.json -- kubectl get hr f -n t -o jsonpath={.spec.values}'.split(' '),
  );
  expect(stdout).toBe('{"__proto__":1,"id":9007199254740993}');
});

test('a saved case passes without its state file, and fails when the script changes', async () => {
  const script = `kubectl annotate hr f -n t "a.b/c=$WHO $(date +%s)"; kubectl create cm on --from-literal=y=7.10; exit 4`;
  const { seatrial, write } = project({ 'fleet.json': FLEET, script });
  await seatrial('exec --state fleet.json --env WHO=me --save-case cases/bug.case.yaml -- bash script'.split(' '));
  write('fleet.json', 'gone');
  expect((await seatrial(['run'])).stdout).toBe('1..1\nok 1 bash script\n');
  write('script', script.replace('7.10', '7.1'));
  expect((await seatrial(['run'])).stdout).toContain('not ok 1');
});

test.each([
  [['--', 'sh', '-c', 'kubectl top nodes 2>/dev/null || true'], 'not modelled'],
  [['--state', 'nothing.json', '--', 'true'], 'nothing.json: no such file'],
  [['--stamp', 'x', '--', 'true'], 'configmap/NAMESPACE/NAME'],
  [['--bogus', '--', 'true'], 'unknown option'],
  [['--log', '/dev/full', '--', 'sleep', '1'], 'cannot write /dev/full'],
])('exec %j exits 125', async (args, message) => {
  const { exitCode, stderr } = await project().seatrial(['exec', ...args]);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(125);
});

test.each(['', 'run', 'exec', 'rehearse', 'probe', 'mutate', 'snapshot', 'merge'])(
  'seatrial %s --help has an example',
  async (command) => {
    const { stdout } = await project().seatrial([command, '--help'].filter(Boolean));
    expect(stdout).toMatch(new RegExp(`Examples?:\\n(.*\\n)*? +seatrial ${command}`));
  },
);
