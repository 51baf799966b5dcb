// upgrade.ts FOLDER: installs the HelmReleases of FOLDER/fleet.json from old/ on a real cluster, and upgrades them to new/.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { conditionOf } from '../outcome.ts';
import { startCluster } from './cluster.ts';
import { releasesAt } from './rest.ts';

const [folder] = process.argv.slice(2);
const { items } = JSON.parse(fs.readFileSync(path.join(folder, 'fleet.json'), 'utf8'));
const { namespace } = items[0].metadata;
const { client, sources, stop } = await startCluster(process.env.HELM_CONTROLLER, process.env.FLUX_CRDS);

async function until(reason) {
  const hasEnded = (release) => conditionOf(release, 'Ready')?.reason === reason;
  const signal = AbortSignal.timeout(1_800_000);
  while (!(await client.read(releasesAt(namespace))).every(hasEnded)) await sleep(500, undefined, { signal });
}

await client.send('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
await sources.offer(namespace, () => path.join(folder, 'old'));
for (const release of items) await client.send('POST', releasesAt(namespace), release);
await until('InstallSucceeded');
await sources.offer(namespace, () => path.join(folder, 'new'));
await until('UpgradeSucceeded');
await stop();
