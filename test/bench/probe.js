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

// A run that is killed logs nothing, which counts against seatrial.
const TIMED = `#!/usr/bin/env bash
TIMEFORMAT=%R
{ time "$@" 2>&3; } 3>&2 2>>seconds
`;

export default function () {
  const folder = scratch({ '5.json': fleet(5), '1000.json': fleet(1000), timed: TIMED });
  const jobs = os.availableParallelism();
  const probe = (state, count, ...wrapper) => {
    const flags = ['--state', state, '--stamp', 'configmap/platform/schema-version', '-j', String(count)];
    return milliseconds(() => seatrial(folder, 'probe', ...flags, '--', ...wrapper, `${ROOT}/migrations/3`)) / 1000;
  };
  // One at a time, so that the runs' own time has no waiting for a core in it.
  probe('5.json', 1, './timed');
  const runs = fs.readFileSync(`${folder}/seconds`, 'utf8').trim().split('\n');
  const own = runs.reduce((sum, seconds) => sum + Number(seconds), 0) / jobs;
  const [small, large] = [probe('5.json', jobs), probe('1000.json', jobs)];
  return [
    {
      work: 'every probe of migration 3, on 5 releases',
      peer: `its ${runs.length} runs' own time, divided by ${jobs} jobs`,
      ours: small,
      theirs: own,
      target: 'at most 1.3 times',
      holds: small <= 1.3 * own,
    },
    {
      work: 'every probe of migration 3, on 1,000 releases',
      peer: 'on 5',
      ours: large,
      theirs: small,
      target: 'at most 1.5 times',
      holds: large <= 1.5 * small,
    },
  ].map((row) => ({ ...row, unit: 's' }));
}
