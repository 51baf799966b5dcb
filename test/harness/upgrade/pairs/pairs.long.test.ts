import { afterAll, beforeAll, test } from 'vitest';
import { needs, REAL } from '../../../needs.ts';
import { VERSIONS } from './pairs.ts';
import { startCluster } from './real-cluster.ts';
import { checkFindings, rehearse } from './rehearsal.ts';

/** The real side has no Flux, no storage driver and no node. */
const UNCOMPARED = /^(HelmRelease|PersistentVolume|Pod|ReplicaSet|ControllerRevision|Node)$/;
const BY_CONTROLLERS = /^(deployment|pv|volume(\.beta)?)\.kubernetes\.io\//;

const nameOf = ({ kind, metadata }) => [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');

/** The objects by name, each with its content and whether it is the one that was there before. */
function endOf({ before, after }, namespace) {
  const uids = new Map(before.map((object) => [nameOf(object), object.metadata.uid]));
  const own = after.filter((object) => !UNCOMPARED.test(object.kind) && nameOf(object).includes(namespace));
  const entries = own.map(({ metadata, status, ...content }) => {
    const { labels, annotations = {}, ownerReferences, finalizers, deletionTimestamp, uid } = metadata;
    const name = nameOf({ ...content, metadata });
    if (content.type === 'helm.sh/release.v1') return [name, labels.status];
    const summary = {
      ...content,
      spec: content.spec && { ...content.spec, volumeName: undefined },
      ...{ labels, finalizers, isTerminating: deletionTimestamp !== undefined },
      annotations: Object.fromEntries(Object.entries(annotations).filter(([key]) => !BY_CONTROLLERS.test(key))),
      owners: ownerReferences?.map(({ kind, name }) => `${kind}/${name}`),
      hasOldUid: uids.get(name) === uid,
    };
    return [name, summary];
  });
  return Object.fromEntries(entries);
}

needs(...REAL, process.env.SEATRIAL_HELM3)('an upgrade ends as with the real helm and controller manager', () => {
  let cluster;
  beforeAll(async () => void (cluster = await startCluster()));
  afterAll(() => cluster?.stop());

  for (const version of VERSIONS) {
    test.concurrent(version.title, async (context) => {
      const { namespace, fails, replays } = version;
      const { soft } = context.expect;
      const real = await cluster.upgrade(version, context);
      if (fails) soft(real.stderr.replace(/\s+/g, ' ')).toMatch(fails[1]);
      for (const installed of replays ? [undefined, real.before] : [undefined]) {
        const fake = await rehearse(version, context, installed);
        checkFindings(version, fake, context);
        soft(fake.failed, real.stderr).toEqual(real.failed);
        soft(endOf(fake, namespace)).toEqual(endOf(real, namespace));
      }
    });
  }
});
