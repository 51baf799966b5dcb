import { Cluster } from '../../../fakes/cluster/cluster.ts';
import { kubectl } from '../../../fakes/kubectl/kubectl.ts';

export const KUBECONFIG = '/pod/kubeconfig';

/** Reads a call whose arguments hold no spaces. `files` maps a path to its text, or to the names in a folder. */
export async function invoke(line, { files = {}, env = { KUBECONFIG }, state = [] } = {}) {
  const api = new Cluster(state, () => 0);
  const reads = new Set();
  const read = async (path) => {
    reads.add(path);
    const content = new Map(Object.entries(files)).get(path);
    if (content === undefined) return { kind: 'missing' };
    if (typeof content === 'string') return { kind: 'file', bytes: Buffer.from(content) };
    return {
      kind: 'folder',
      entries: content.map((name) => ({ name, isFolder: Array.isArray(files[`${path}/${name}`]) })),
    };
  };
  const setting = { types: api.types, namespace: 'home', kubeconfig: KUBECONFIG };
  const { meaning, run } = await kubectl(
    Array.isArray(line) ? line : line.split(' '),
    { cwd: '/pod', env, read },
    setting,
  );
  const clock = { now: () => 0, waitUntil: async (isMet) => isMet(), advance: async () => {} };
  return { meaning, reads, run: () => run({ api, clock, stdout() {}, stderr() {} }) };
}
