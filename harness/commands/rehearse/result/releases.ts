import { isSuspended } from '../../../../fakes/controllers/flux/helm-release.ts';
import { objectName } from '../../../objects/reference.ts';
import type { Outcome, UpgradeAttempt } from '../../../upgrade/outcome.ts';
import type { Upgrade } from '../../../upgrade/upgrade.ts';
import type { ClusterReport } from './document.ts';

/** The list of the report's `upgrade` key that each outcome goes in. A deleted release is among the changes. */
const LISTS = {
  installed: 'installed',
  upgraded: 'upgraded',
  unchanged: 'unchanged',
  failed: 'failed',
  unrendered: 'failed',
  untried: 'inconclusive',
  chartless: 'unrehearsed',
  unselected: 'unrehearsed',
  'still-broken': 'unrehearsed',
  uninstalled: undefined,
  applied: undefined,
} as const satisfies Record<Outcome['status'], string | undefined>;

/** The report's `upgrade` and `render` keys. */
export function releaseLists(
  { outcomes, syncs }: UpgradeAttempt,
  { renders }: Upgrade,
): Pick<ClusterReport, 'upgrade' | 'render'> {
  const named = (isMeant: (outcome: Outcome) => boolean) =>
    outcomes.filter(isMeant).map(({ release }) => objectName(release));
  const list = (name: (typeof LISTS)[Outcome['status']]) => named(({ status }) => LISTS[status] === name);
  const charted = named(({ status }) => !['chartless', 'unselected', 'uninstalled'].includes(status));
  return {
    upgrade: {
      installed: list('installed'),
      upgraded: list('upgraded'),
      unchanged: list('unchanged'),
      suspended: named(({ release, status }) => isSuspended(release) && status !== 'uninstalled'),
      failed: list('failed'),
      inconclusive: list('inconclusive'),
      unrehearsed: list('unrehearsed'),
      chartless: syncs && named(({ status }) => status === 'chartless'),
      applied: syncs?.flatMap(({ release, status }) => (status === 'applied' ? objectName(release) : [])),
    },
    render: { releases: charted.length, renders: renders.count },
  };
}
