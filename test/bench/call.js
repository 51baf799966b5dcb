import { medians, output, scratch, seatrial } from './measure.js';

const release = (i) => ({
  metadata: { namespace: `tenant-${i % 100}`, name: `db-${i}` },
  spec: { interval: '5m', values: { cluster: { version: '7.1.57' }, notes: 'x'.repeat(3800) } },
});
const fleet = (size) => ({ items: Array.from({ length: size }, (_, i) => release(i)) });
const GET = 'kubectl get hr db-1 -n tenant-1 -o json';
const PATCH = `kubectl patch hr db-1 -n tenant-1 --type merge -p '{"spec":{"values":{"n":'$i'}}}'`;

// What a suite without seatrial has: it logs the call and prints a canned answer.
const HAND_WRITTEN = `#!/bin/sh
echo "$*" >> calls.log
case "$*" in
  "get hr "*) cat release.json ;;
  *) exit 1 ;;
esac
`;

/** A script that prints the microseconds that a call takes, on average, after a first one. */
const loop = (call, times) => `set -e; i=0; ${call} >/dev/null; start=$EPOCHREALTIME
  for ((i = 1; i <= ${times}; i++)); do ${call} >/dev/null; done
  echo $(((\${EPOCHREALTIME/./} - \${start/./}) / ${times}))`;

export default function () {
  const folder = scratch({
    'small.json': fleet(100),
    'large.json': fleet(10_000),
    'one.json': release(1),
    'release.json': release(1),
    'bin/kubectl': HAND_WRITTEN,
  });
  const under =
    (flags, call, times = 1000) =>
    () =>
      seatrial(folder, 'exec', ...flags, '--', 'bash', '-c', loop(call, times)) / 1000;
  const byHand = () => output(folder, 'bash', '-c', `PATH=$PWD/bin:$PATH; ${loop(GET, 1000)}`) / 1000;
  const [small, large] = [['--state=small.json'], ['--state=large.json']];
  const [get, hand, getLarge, patch, patchLarge] = medians(5, [
    under(small, GET),
    byHand,
    under(large, GET),
    under(small, PATCH),
    under(large, PATCH),
  ]);
  const real = under(['--backend=real', '--state=one.json'], GET, 50)();
  const work = 'one `kubectl get -o json`';
  const among = (verb, ours, theirs) => ({
    work: `one ${verb} among 10,000 releases`,
    peer: 'among 100',
    ours,
    theirs,
    target: 'at most 1.5 times',
    holds: ours <= 1.5 * theirs,
  });
  return [
    { work, peer: 'a hand-written sh fake', ours: get, theirs: hand, target: 'no slower', holds: get <= hand },
    { work, peer: 'real kubectl', ours: get, theirs: real, target: '30 times faster', holds: get * 30 <= real },
    among('get', getLarge, get),
    among('patch', patchLarge, patch),
  ].map((row) => ({ ...row, unit: 'ms' }));
}
