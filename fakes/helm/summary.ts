import { toYaml } from '../encoding/yaml-write.ts';
import type { Call } from './call.ts';
import { facts } from './output.ts';
import type { Release } from './engine/release.ts';
import { ansiTime } from './engine/times.ts';
import { computedValues } from './engine/values.ts';

interface Extras {
  /** The tables of the release's objects. */
  resources?: string;
  /** As `helm get all` has it. */
  everything?: boolean;
}

/** What `status`, `install`, `upgrade` and `get all` say of a release. */
export function summary({ flags, major }: Call, release: Release, { resources, everything }: Extras = {}): string {
  const { info, chart, config = null, manifest = '' } = release;
  const head = facts({
    NAME: release.name,
    'LAST DEPLOYED': info.last_deployed ? ansiTime(info.last_deployed) : undefined,
    NAMESPACE: release.namespace,
    STATUS: info.status,
    REVISION: release.version,
    ...(everything && {
      CHART: chart?.metadata?.name,
      VERSION: chart?.metadata?.version,
      APP_VERSION: chart?.metadata?.appVersion ?? '',
    }),
    DESCRIPTION: major === 4 || flags.bool('show-desc') ? (info.description ?? '') : undefined,
  });
  return [
    head,
    resources && `RESOURCES:\n${resources}\n`,
    tests(release),
    everything &&
      `USER-SUPPLIED VALUES:\n${toYaml(config)}\nCOMPUTED VALUES:\n${toYaml(computedValues(release, major))}\n`,
    (everything || info.description === 'Dry run complete') && `HOOKS:\n${hooksText(release)}MANIFEST:\n${manifest}\n`,
    info.notes && !flags.bool('hide-notes') && `NOTES:\n${info.notes.trim()}\n`,
  ]
    .filter(Boolean)
    .join('');
}

export function hooksText({ hooks = [] }: Release): string {
  return hooks.map(({ path, manifest }) => `---\n# Source: ${path}\n${manifest}\n`).join('');
}

function tests({ hooks = [] }: Release): string {
  const suites = hooks.filter(({ events }) => events?.includes('test'));
  if (suites.length === 0) return 'TEST SUITE: None\n';
  return suites
    .filter(({ last_run }) => last_run.started_at)
    .map(({ name, last_run: run }) =>
      facts({
        'TEST SUITE': `    ${name}`,
        'Last Started': `  ${ansiTime(run.started_at)}`,
        'Last Completed': ansiTime(run.completed_at),
        Phase: `         ${run.phase}`,
      }),
    )
    .join('');
}
