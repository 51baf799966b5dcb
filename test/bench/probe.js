import fs from 'node:fs';
import os from 'node:os';
import { milliseconds, ROOT, scratch, seatrial } from './measure.js';

const VERSIONS = ['7.1.67', '7.3.63', '7.4.3', '7.1.57', '7.4.1'];
const stamp = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'platform', name: 'schema-version' } };
const release = (i) => ({
  metadata: { namespace: `tenant-${i}`, name: 'db', labels: { 'example.com/app': 'database' } },
  spec: { interval: '5m', values: { cluster: { version: VERSIONS[i % VERSIONS.length] } } },
});
const fleet = (size) => ({
  items: [{ ...stamp, data: { version: '3' } }, ...Array.from({ length: size }, (_, i) => release(i))],
});

// Each run has a copy of its folder, so the log is elsewhere. A run that is killed logs nothing, which counts against seatrial.
const LOG = `${scratch({})}/seconds`;
const TIMED = `#!/usr/bin/env bash
TIMEFORMAT='%R %U %S'
{ time "$@" 2>&3; } 3>&2 2>>'${LOG}'
`;

export default function () {
  const folder = scratch({ '5.json': fleet(5), '1000.json': fleet(1000), timed: TIMED });
  const jobs = os.availableParallelism();
  const probe = (state, count, ...wrapper) => {
    const flags = ['--state', state, '--stamp', 'configmap/platform/schema-version', '-j', String(count)];
    return milliseconds(() => seatrial(folder, 'probe', ...flags, '--', ...wrapper, `${ROOT}/migrations/3`)) / 1000;
  };
  // A run's pipelines spread over the cores, so its time alone on the machine is less than its share of the work.
  const small = probe('5.json', jobs, './timed');
  const lines = fs.readFileSync(LOG, 'utf8').trim().split('\n');
  const total = (...columns) =>
    lines.flatMap((line) => columns.map((i) => Number(line.split(' ')[i]))).reduce((a, b) => a + b);
  const row = (size, ours, peer, theirs, most) => ({
    ...{ work: `every probe of migration 3, on ${size} releases`, peer, ours, theirs, unit: 's' },
    ...{ target: `at most ${most} times`, holds: ours <= most * theirs },
  });
  return [
    row(5, small, `its ${lines.length} runs' elapsed time, divided by ${jobs} jobs`, total(0) / jobs, 1.3),
    row(5, small, `their CPU time, divided by ${jobs} jobs`, total(1, 2) / jobs, 1.3),
    row('1,000', probe('1000.json', jobs, './timed'), 'on 5', small, 1.5),
  ];
}
