import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { emptyCache, METER, milliseconds, output, ROOT, scratch } from './measure.js';

const SIZE = Number(process.env.RELEASES ?? 1000);
const [OLD, NEW] = [1, 2].map((number) => path.join(ROOT, `cases/charts/database-${number}`));

/** The state has no helm Secrets, so each release is rendered twice: with the old chart, and with the new one. */
function rehearse(size) {
  emptyCache();
  const items = Array.from({ length: size }, (_, i) => ({ release: `tenant-${i % 50}/db-${i}`, chart: 'database' }));
  const folder = scratch({ 'fleet.json': { items }, 'meter.cjs': METER });
  const args = ['rehearse', '--state=fleet.json', `--old-charts=${OLD}`, `--new-charts=${NEW}`];
  const program = ['--require=./meter.cjs', path.join(ROOT, 'dist/cli.js'), ...args];
  const seconds = milliseconds(() => output(folder, process.execPath, ...program)) / 1000;
  const { maxRSS } = JSON.parse(fs.readFileSync(path.join(folder, 'usage.json'), 'utf8'));
  return { seconds, mebibytes: maxRSS / 1024 };
}

function renderBare(size) {
  const input = [OLD, NEW].flatMap((chart) => Array.from({ length: size }, (_, i) => `db-${i}\0${chart}\0`)).join('');
  const env = { PATH: process.env.PATH, HOME: scratch({}), KUBECONFIG: '/dev/null' };
  const args = ['-0', '-n2', `-P${os.availableParallelism()}`, 'helm', 'template'];
  return milliseconds(() => execFileSync('xargs', args, { input, env, stdio: ['pipe', 'ignore', 'inherit'] })) / 1000;
}

export default function () {
  const [small, large, bare] = [rehearse(SIZE / 10), rehearse(SIZE), renderBare(SIZE)];
  const work = `rehearse the upgrade of ${SIZE.toLocaleString('en')} releases`;
  const row = (peer, theirs, most) => {
    const target = `at most ${most} times`;
    return { work, peer, ours: large.seconds, theirs, unit: 's', target, holds: large.seconds <= most * theirs };
  };
  const memory = { ours: large.mebibytes, theirs: small.mebibytes, unit: 'MiB', holds: large.mebibytes < 1024 };
  return [
    row('their `helm template` runs', bare, 1.3),
    row('a tenth of them', small.seconds, 12),
    { work: `${work}: peak memory`, peer: 'a tenth of them', target: 'under 1 GiB', ...memory },
  ];
}
