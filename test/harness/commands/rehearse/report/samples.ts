import { chain, rehearse, release, stamp } from '../fleet.ts';

const FENCE = '```';
export const MARKUP = '</script></pre><img src=x onerror=alert(1)><!-- ``` @team | $& \u001b[2J \u202e';

/** A rehearsal with markup in a key, a value, a warning and the last output. */
export async function marked() {
  const patch = JSON.stringify({ spec: { values: { [MARKUP]: `${MARKUP}\n::error::x` } } });
  const files = chain({
    1: `kubectl -n a patch hr db --type merge -p '${patch}'; echo '${FENCE}'; echo 'WARN a/db ${MARKUP}'; false`,
  });
  const reports = ['r.txt', 'r.md', 'r.html'].flatMap((file) => ['--report', file]);
  return rehearse(files, [stamp(1), release('a/db')], reports);
}

export function fleet(size, name = 'fleet') {
  const changes = Array.from({ length: size }, (_, i) => ({
    ...{ change: 'changed', kind: 'HelmRelease', namespace: `t${i % 100}`, name: `db-${i}`, migrations: ['3'] },
    fields: [{ path: 'spec.values.serial', after: `serial-${i}` }],
  }));
  const findings = changes
    .filter((_, i) => i % 10 === 0)
    .map(({ namespace, name }) => ({
      type: 'attention',
      severity: 'notice',
      message: `${name} ${'odd '.repeat(99)}`,
      objects: [`HelmRelease/${namespace}/${name}`],
    }));
  return {
    name,
    verdict: 'pass',
    from: 3,
    to: 4,
    reached: 4,
    releases: size,
    migrations: [],
    findings,
    groups: [],
    changes,
    unchanged: [],
  };
}
