import fs from 'node:fs';
import { busyMs, medians, milliseconds, output, ROOT, scratch } from './measure.js';

// Five calls: a list, three patches and the stamp.
const MIGRATION = `#!/bin/bash
set -euo pipefail
kubectl get hr -A -o json | jq -r '.items[].metadata | "\\(.namespace) \\(.name)"' | while read -r namespace name; do
  kubectl patch hr "$name" -n "$namespace" --type merge -p '{"spec":{"suspend":true}}'
done
kubectl patch cm stamp -n platform -p '{"data":{"version":"2"}}'
`;

const HAND_WRITTEN = `#!/bin/sh
echo "$*" >> "$FAKE/calls.log"
case "$*" in
  "get hr -A -o json") cat "$FAKE/fleet.json" ;;
  "patch "*) echo patched ;;
  *) exit 1 ;;
esac
`;

const names = (i) => ['a', 'b', `db-${i}`];

const fleet = (i) => JSON.stringify({ items: names(i).map((name) => ({ metadata: { namespace: 't', name } })) });

// The least that lets the script make its five calls.
const IDLE = `#!/bin/sh
[ "$1" != get ] || echo '${fleet(0)}'
`;

// Linux counts the CPU time of each thread, in nanoseconds. The main thread has the id of the process.
const MAIN_THREAD_METER = `const fs = require('fs');
process.on('exit', () => fs.writeFileSync('schedstat', fs.readFileSync(\`/proc/self/task/\${process.pid}/schedstat\`)));`;

const caseText = (i) => `  - name: case ${i}
    state: [{stamp: '1'}, ${names(i).map((name) => `{release: t/${name}}`)}]
    expect:
      stamp: '2'
      calls: [{verb: patch, object: hr/t/db-${i}}]
`;

const batsText = (i) => `@test "case ${i}" {
  export FAKE=$BATS_TEST_TMPDIR PATH=$PWD/bin:$PATH
  echo '${fleet(i)}' > "$FAKE/fleet.json"
  run ./migration
  [ "$status" -eq 0 ]
  grep -q 'patch cm stamp .*"version":"2"' "$FAKE/calls.log"
  grep -q 'patch hr db-${i} -n t' "$FAKE/calls.log"
}
`;

export default function () {
  return [...rowsFor(100, 5), ...rowsFor(1000, 3)];
}

function rowsFor(size, rounds) {
  const cases = Array.from({ length: size }, (_, i) => i);
  const folder = scratch({
    migration: MIGRATION,
    'bin/kubectl': HAND_WRITTEN,
    'idle/kubectl': IDLE,
    'meter.cjs': MAIN_THREAD_METER,
    'suite.case.yaml': `script: migration\nstamp: configmap/platform/stamp\ncases:\n${cases.map(caseText).join('')}`,
    'suite.bats': cases.map(batsText).join(''),
  });
  const timed =
    (...command) =>
    () =>
      milliseconds(() => output(folder, ...command)) / 1000;
  const seatrial = [process.execPath, '-r', './meter.cjs', `${ROOT}/dist/cli.cjs`];
  const withJobs = (jobs) => timed(...seatrial, 'run', '-j', jobs, 'suite.case.yaml');
  const loop = (times) => `for ((i = 0; i < ${times}; i++)); do PATH=$PWD/idle:$PATH ./migration; done`;
  let allCpu;
  const [bare, bareTwice, one, two, all, main, bats] = medians(rounds, [
    timed('bash', '-c', loop(size)),
    timed('bash', '-c', `${loop(size / 2)} & ${loop(size / 2)}; wait`),
    withJobs('1'),
    () => {
      const start = busyMs();
      const seconds = withJobs('2')();
      allCpu = (busyMs() - start) / 1000;
      return seconds;
    },
    () => allCpu,
    () => parseInt(fs.readFileSync(`${folder}/schedstat`, 'utf8')) / 1e9,
    ...(size === 100 ? [timed(`${ROOT}/node_modules/bats/bin/bats`, 'suite.bats')] : []),
  ]);
  const work = `${size} cases, one job (${output('.', 'jq', '--version').trim()})`;
  return [
    [work, one, 'the script as often, under a kubectl that does nothing', bare, 1.8],
    ...(size === 100 ? [[work, one, 'bats with a hand-written fake', bats, 1 / 3]] : []),
    [`${size} cases, two jobs`, two, 'one job', one, 1 / 1.5],
    ['the script alone, in two loops at once', bareTwice, 'in one loop', bare, 1 / 1.5],
    ["the main thread's CPU time, with two jobs", main, 'that of all processes', all, 0.15],
  ].map(([work, ours, peer, theirs, most]) => {
    const target = `at most ${most.toPrecision(2)} times`;
    return { work, ours, peer, theirs, unit: 's', target, holds: ours <= most * theirs };
  });
}
