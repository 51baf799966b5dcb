import { NotModelled } from '../../values/errors.ts';
import { labelMatcher } from '../../cluster/selectors.ts';
import { byBytes } from '../../go/order.ts';
import type { Call, Verb } from '../call.ts';
import { columns, print } from '../output.ts';
import { appVersion, chartName, type Release } from '../engine/release.ts';
import { allRevisions } from '../engine/storage.ts';
import { goTime } from '../engine/times.ts';

const STATES = ['deployed', 'failed', 'pending', 'superseded', 'uninstalled', 'uninstalling'];
const HEADERS = ['NAME', 'NAMESPACE', 'REVISION', 'UPDATED', 'STATUS', 'CHART', 'APP VERSION'];

export const list: Verb = {
  summary: 'Lists releases. Helm 3 shows the deployed and failed ones unless asked, and helm 4 shows all',
  aliases: ['ls'],
  usage: '',
  arity: [0, 0],
  flags: {
    both: `-A,--all-namespaces -d,--date -f,--filter=string -m,--max=int --no-headers --offset=int -o,--output=string
      -r,--reverse -l,--selector=string -q,--short ${STATES.map((state) => `--${state}`).join(' ')}`,
    3: '-a,--all',
  },
  unmodelled: { both: '--time-format=string' },
  effect: 'read',
  run(call) {
    const { flags } = call;
    const [offset, most] = [flags.int('offset'), flags.int('max', 256)];
    const releases = sorted(call, selected(call)).slice(offset, most > 0 ? offset + most : undefined);
    const names = releases.map(({ name }) => name);
    if (flags.bool('short')) return print(call, names, () => names.map((name) => `${name}\n`).join(''));
    const rows = releases.map((release) => ({
      name: release.name,
      namespace: release.namespace,
      revision: String(release.version),
      updated: release.info.last_deployed ? goTime(release.info.last_deployed) : '-',
      status: release.info.status,
      chart: chartName(release),
      app_version: appVersion(release),
    }));
    print(call, rows, () =>
      columns([...(flags.bool('no-headers') ? [] : [HEADERS]), ...rows.map((row) => Object.values(row))]),
    );
  },
};

function selected(call: Call): Release[] {
  const { flags } = call;
  const asked = flags.bool('all') ? [] : STATES.filter((state) => flags.bool(state));
  const states = asked.length === 0 && call.major === 3 && !flags.bool('all') ? ['deployed', 'failed'] : asked;
  const [filter, matches] = [pattern(flags.string('filter')), labelMatcher(flags.string('selector'))];
  const revisions = allRevisions(call, flags.bool('all-namespaces') ? undefined : call.namespace).sort(
    (a, b) => a.version - b.version,
  );
  const latest = new Map(revisions.map((release) => [`${release.namespace}/${release.name}`, release]));
  return (states.join() === 'superseded' ? revisions : [...latest.values()])
    .filter(({ info }) => states.length === 0 || states.includes(info.status.replace(/-.*/, '')))
    .filter(({ name, labels }) => filter.test(name) && matches(labels));
}

function sorted({ flags }: Call, releases: Release[]): Release[] {
  const second = ({ info }: Release) => Math.floor(Date.parse(info.last_deployed ?? '') / 1000);
  releases.sort((a, b) => (flags.bool('date') && second(a) - second(b)) || byBytes(a.name, b.name));
  return flags.bool('reverse') ? releases.reverse() : releases;
}

/** JavaScript's strict mode refuses what it would read otherwise than Go, save for lookaround and back references. */
function pattern(filter: string): RegExp {
  try {
    if (!/\(\?<?[=!]|\\[1-9k]/.test(filter)) return new RegExp(filter.replaceAll('\\-', '\\x2d'), 'u');
  } catch {
    // Refused below.
  }
  throw new NotModelled(`the regular expression ${filter} in helm list --filter`);
}
