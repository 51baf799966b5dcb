import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { busyMs, milliseconds, output, ROOT, scratch } from './measure.js';

const SIZE = Number(process.env.RELEASES ?? 30);

const release = (i) => ({
  ...{ apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { namespace: 'shop', name: `db-${i}` } },
  spec: {
    interval: '1h',
    chart: { spec: { chart: 'database', sourceRef: { kind: 'GitRepository', name: 'charts' } } },
  },
});

/** The seconds that a Node program takes on the clock, and of the whole machine's CPU. */
function seconds(folder, ...program) {
  const busy = busyMs();
  const wall = milliseconds(() => output(folder, process.execPath, ...program));
  return { wall: wall / 1000, CPU: (busyMs() - busy) / 1000 };
}

/** Each side starts from nothing, installs the old chart and upgrades to the new one. */
export default function () {
  if (!process.env.HELM_CONTROLLER) {
    console.error('flux is skipped: set HELM_CONTROLLER and FLUX_CRDS');
    return [];
  }
  const folder = scratch({ 'fleet.json': { items: Array.from({ length: SIZE }, (_, i) => release(i)) } });
  for (const [side, number] of Object.entries({ old: 1, new: 2 }))
    fs.cpSync(path.join(ROOT, `cases/charts/database-${number}`), path.join(folder, side, 'database'), {
      recursive: true,
    });

  // Node 20 cannot run the recorder's TypeScript.
  const [entryPoints, outfile] = [
    [path.join(ROOT, 'test/flux/recorder/upgrade.ts')],
    path.join(ROOT, 'dist/real-upgrade.mjs'),
  ];
  process.once('exit', () => fs.rmSync(outfile));
  buildSync({ entryPoints, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });

  const args = ['rehearse', '--state=fleet.json', '--old-charts=old', '--new-charts=new'];
  const [ours, theirs] = [seconds(folder, path.join(ROOT, 'dist/cli.cjs'), ...args), seconds(folder, outfile, folder)];
  return Object.keys(ours).map((time) => ({
    work: `install and upgrade ${SIZE} releases, nothing cached: ${time} time`,
    peer: 'helm-controller on a real API server',
    ...{ ours: ours[time], theirs: theirs[time], unit: 's' },
    ...{ target: '10 times faster', holds: 10 * ours[time] <= theirs[time] },
  }));
}
