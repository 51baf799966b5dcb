import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { project } from '../../project.ts';
import { rehearsalIn } from './in-process.ts';

const object = (apiVersion, kind) => (name, spec, metadata) => ({
  ...{ apiVersion, kind, spec },
  metadata: { name, namespace: 'shop', ...metadata },
});
const OWN_SOURCE = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };

export const namespace = (name = 'shop') => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
export const configMap = (name, data = {}, metadata) => ({
  ...object('v1', 'ConfigMap')(name, undefined, metadata),
  data,
});
export const claim = (name, metadata, spec) =>
  object('v1', 'PersistentVolumeClaim')(
    name,
    { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
    metadata,
  );
export const kustomization = (name, spec) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization')(
    name,
    { interval: '1h', path: `./${name}`, prune: true, sourceRef: OWN_SOURCE, ...spec },
    { namespace: 'flux-system' },
  );
/** A release of the repository's own chart in `charts/NAME`. */
export const ownRelease = (name, spec) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease')(name, {
    ...{ interval: '1h', chart: { spec: { chart: `./charts/${name}`, sourceRef: OWN_SOURCE } } },
    ...spec,
  });

/** A repository whose branch main has `files`, with `changes` in its working tree. A list is a file of objects, and null deletes. */
export function repository(files, changes = {}) {
  const made = project();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: made.folder });
  const write = (all) => {
    for (const [name, content] of Object.entries(all))
      if (content === null) fs.rmSync(path.join(made.folder, name), { recursive: true });
      else
        made.write(
          name,
          Array.isArray(content) ? content.map((each) => `---\n${JSON.stringify(each, null, 1)}\n`).join('') : content,
        );
  };
  git('init', '--quiet', '--initial-branch=main');
  write(files);
  git('add', '--all');
  git('commit', '--quiet', '--message=base');
  write(changes);
  return { ...made, git };
}

/** Rehearses `changes` to the fleet in `cluster`. `found` has a line for each finding that is no notice. */
export async function pullRequest(files, changes, keys = {}, more = {}) {
  const settings = { fleet: 'cluster', offline: true, charts: { base: 'main' }, ...keys };
  const made = repository(files, { ...changes, 'seatrial.yaml': settings });
  const { report, timeline } = await rehearsalIn(made.folder, more);
  const serious = report.findings.filter(({ severity }) => severity !== 'notice');
  const live = (kind, name) => timeline.whole.after.find((each) => each.kind === kind && each.metadata.name === name);
  return {
    ...report,
    live,
    serious,
    found: serious.map(({ type, objects, message }) => `${type} ${objects} ${message}`),
  };
}
