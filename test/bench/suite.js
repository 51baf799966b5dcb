import { medians, milliseconds, output, ROOT, scratch, seatrial } from './measure.js';

const CASES = Array.from({ length: 100 }, (_, i) => i);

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

const caseText = (i) => `  - name: case ${i}
    state: [{stamp: '1'}, ${names(i).map((name) => `{release: t/${name}}`)}]
    expect:
      stamp: '2'
      calls: [{verb: patch, object: hr/t/db-${i}}]
`;

const batsText = (i) => `@test "case ${i}" {
  export FAKE=$BATS_TEST_TMPDIR PATH=$PWD/bin:$PATH
  echo '${JSON.stringify({ items: names(i).map((name) => ({ metadata: { namespace: 't', name } })) })}' > "$FAKE/fleet.json"
  run ./migration
  [ "$status" -eq 0 ]
  grep -q 'patch cm stamp .*"version":"2"' "$FAKE/calls.log"
  grep -q 'patch hr db-${i} -n t' "$FAKE/calls.log"
}
`;

export default function () {
  const folder = scratch({
    migration: MIGRATION,
    'bin/kubectl': HAND_WRITTEN,
    'suite.case.yaml': `script: migration\nstamp: configmap/platform/stamp\ncases:\n${CASES.map(caseText).join('')}`,
    'suite.bats': CASES.map(batsText).join(''),
  });
  const withJobs = (jobs) => () => milliseconds(() => seatrial(folder, 'run', '-j', jobs, 'suite.case.yaml')) / 1000;
  const withBats = () => milliseconds(() => output(folder, `${ROOT}/node_modules/bats/bin/bats`, 'suite.bats')) / 1000;
  const [one, two, bats] = medians(3, [withJobs('1'), withJobs('2'), withBats]);
  const work = `100 cases of a five-call migration (${output('.', 'jq', '--version').trim()})`;
  return [
    {
      work,
      peer: 'bats with a hand-written fake',
      ours: one,
      theirs: bats,
      unit: 's',
      target: '3 times faster',
      holds: one * 3 <= bats,
    },
    {
      work: 'the same with two jobs',
      peer: 'one job',
      ours: two,
      theirs: one,
      unit: 's',
      target: '1.5 times faster',
      holds: two * 1.5 <= one,
    },
  ];
}
