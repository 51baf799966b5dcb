import { counted, grouped } from '../../../../../fakes/values/text.ts';
import type { ClusterReport, MigrationReport } from '../../result/document.ts';
import { type Verdict, VERDICTS, worst } from '../../result/verdict.ts';
import { type Fate, hasRun, hasStopped, notRehearsed, releaseFates } from './releases.ts';

const MOST_UNFOLDED = 5;

export interface Tally {
  releases: number;
  releasesChanged: number;
  releasesNotRehearsed: number;
  /** These three count objects of every kind. */
  created: number;
  changed: number;
  deleted: number;
  attention: number;
  warnings: number;
}

export function overallVerdict(clusters: ClusterReport[]): Verdict {
  return worst(clusters.map(({ verdict }) => verdict));
}

export function tally(clusters: ClusterReport[]): Tally {
  const changes = (what: string) =>
    clusters.flatMap(({ changes }) => changes.filter(({ change }) => change === what)).length;
  const findings = (what: string) =>
    clusters.flatMap(({ findings }) => findings.filter(({ type }) => type === what)).length;
  return {
    releases: clusters.reduce((sum, { releases }) => sum + releases, 0),
    releasesChanged: clusters.flatMap((each) => [...releaseFates(each).values()]).filter((fate) => fate === 'changed')
      .length,
    releasesNotRehearsed: clusters.flatMap(notRehearsed).length,
    created: changes('created'),
    changed: changes('changed'),
    deleted: changes('deleted'),
    attention: findings('attention'),
    warnings: findings('warning'),
  };
}

/** The counts of one cluster. Releases are counted apart from the other objects. */
export function tallyText(cluster: ClusterReport): string {
  const { releases, releasesChanged, attention, warnings } = tally([cluster]);
  const fates = [...releaseFates(cluster).values()];
  const some = (count: number, word: string) => (count > 0 ? `, ${grouped(count)} ${word}` : '');
  const withFate = (fate: Fate, word: string) => some(fates.filter((each) => each === fate).length, word);
  const changes = (what: string, ofReleases: boolean) =>
    cluster.changes.filter((each) => each.change === what && (each.kind === 'HelmRelease') === ofReleases).length;
  const { upgrade } = cluster;
  const upgraded = upgrade
    ? ` (${grouped(upgrade.upgraded.length)} upgraded${some(upgrade.installed.length, 'installed')} by Flux)`
    : '';
  const entries = isAttentionChecked(cluster)
    ? counted(attention, 'needs-attention entry', 'needs-attention entries')
    : 'attention not checked';
  const others = `${counted(changes('changed', false), 'other object')} changed`;
  return [
    `${counted(releases, 'release')}: ${grouped(releasesChanged)} changed${upgraded}${withFate('deleted', 'deleted')}` +
      `${withFate('unreached', 'not reached')}${some(changes('created', true), 'new')}`,
    `${others}${some(changes('created', false), 'created')}${some(changes('deleted', false), 'deleted')}`,
    ...(cluster.migrations.length > 0 || !upgrade ? [entries, counted(warnings, 'warning')] : []),
  ].join('; ');
}

export function isAttentionChecked({ attention, findings }: ClusterReport): boolean {
  return attention !== undefined || findings.some(({ type }) => type === 'attention');
}

/** What the verdict takes for granted, said once for all clusters. */
export function assumptions(clusters: ClusterReport[]): string[] {
  const hasControllers = clusters.some(
    ({ controllers = [] }) => controllers.includes('workloads') || controllers.includes('flux'),
  );
  const lacksCharts = clusters.some((each) => hasRun(each) && !hasStopped(each) && !each.upgrade);
  return [
    ...(hasControllers ? ['Workloads, Jobs and releases are assumed to become ready.'] : []),
    ...(lacksCharts
      ? ["Flux's upgrade of the releases was not rehearsed: give --new-charts to see what it deletes."]
      : []),
  ];
}

/** Of clusters with one verdict, those that lose data are the worst. The others stay in order. */
export function byVerdict(clusters: ClusterReport[], first: 'best' | 'worst'): ClusterReport[] {
  const loses = ({ findings }: ClusterReport) =>
    findings.some(({ type, severity }) => type === 'data-loss' && severity === 'error');
  const rank = (cluster: ClusterReport) => 2 * VERDICTS.indexOf(cluster.verdict) + Number(loses(cluster));
  return clusters.toSorted((a, b) => (rank(a) - rank(b)) * (first === 'best' ? 1 : -1));
}

/** Of many clusters, those that pass are folded away together. */
export function isFoldedAway({ verdict }: ClusterReport, clusters: ClusterReport[]): boolean {
  return verdict === 'pass' && clusters.length > MOST_UNFOLDED;
}

export const MIGRATION_COLUMNS = ['Migration', 'Result', 'Exit', 'Calls', 'Writes', 'Warnings', 'Time'];

export function migrationCells({
  name,
  attempt,
  status,
  exit,
  calls,
  writes,
  warnings,
  durationMs,
}: MigrationReport): string[] {
  const counts = [exit, calls, writes, warnings.length].map(grouped);
  return [
    attempt > 1 ? `${name} (attempt ${attempt})` : name,
    status,
    ...counts,
    `${(durationMs / 1000).toFixed(1)} s`,
  ];
}

/** The end of the output of the attempt that stopped the upgrade. */
export function lastOutput({ migrations }: ClusterReport): string[] {
  return migrations.at(-1)?.output ?? [];
}
