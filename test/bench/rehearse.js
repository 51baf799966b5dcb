import fs from 'node:fs';
import path from 'node:path';
import { METER, output, ROOT, scratch } from './measure.js';

const VERSIONS = ['7.1.57', '7.1.67', '7.3.63', '7.3.63', '7.4.1'];

/** About 4 KB in many small fields, which cost more to copy, compare and print than one long string. */
const release = (i) => ({
  metadata: { namespace: `tenant-${Math.floor(i / 20)}`, name: `db-${i}`, labels: { 'example.com/app': 'database' } },
  spec: {
    interval: '5m',
    chartRef: { kind: 'OCIRepository', name: 'database' },
    values: {
      cluster: { version: i % 500 === 499 ? 7.3 : VERSIONS[i % VERSIONS.length] },
      users: Array.from({ length: 50 }, (_, n) => ({
        name: `user-${i}-${n}`,
        roles: ['read', 'write'],
        limit: n,
        locked: false,
      })),
    },
  },
});

function fleet(size) {
  const core = (kind, metadata, data) => ({ apiVersion: 'v1', kind, metadata, data });
  const tenants = Array.from({ length: Math.ceil(size / 20) }, (_, i) => `tenant-${i}`);
  return {
    items: [
      core('ConfigMap', { namespace: 'platform', name: 'schema-version' }, { version: '1' }),
      ...tenants.map((name) => core('Namespace', { name })),
      ...tenants.map((namespace) => core('Secret', { namespace, name: 'db' }, { password: btoa(`pw.${namespace}`) })),
      ...Array.from({ length: size }, (_, i) => release(i)),
    ],
  };
}

function measure(size) {
  const folder = scratch({ 'fleet.json': fleet(size), 'meter.cjs': METER });
  const flags =
    `--state fleet.json --stamp configmap/platform/schema-version --report r.html --report r.json --report r.md
    --attention example.com/migration-3-needs-attention`.split(/\s+/);
  const cli = path.join(ROOT, 'dist/cli.js');
  output(folder, process.execPath, '--require=./meter.cjs', cli, 'rehearse', path.join(ROOT, 'migrations'), ...flags);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(fs.readFileSync(path.join(folder, 'usage.json'), 'utf8'));
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024 };
}

export default function () {
  const [small, large] = [measure(1000), measure(10_000)];
  const row = (what, key, unit, target, holds) => {
    const work = `rehearse the example chain on 10,000 releases of 4 KB: ${what}`;
    return { work, peer: 'on 1,000', ours: large[key], theirs: small[key], unit, target, holds };
  };
  return [
    row("seatrial's own CPU time", 'seconds', 's', 'at most 12 times', large.seconds <= 12 * small.seconds),
    row('peak memory', 'mebibytes', 'MiB', 'under 1 GiB', large.mebibytes < 1024),
  ];
}
