import { counted, grouped } from '../../../../fakes/values/text.ts';
import type { ClusterReport, MigrationReport } from '../document.ts';
import { type FindingType, GATES, type Verdict, VERDICTS, worst } from '../verdict.ts';

export interface Tally {
  releases: number;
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
  const findings = (what: FindingType) =>
    clusters.flatMap(({ findings }) => findings.filter(({ type }) => type === what)).length;
  return {
    releases: clusters.reduce((sum, { releases }) => sum + releases, 0),
    created: changes('created'),
    changed: changes('changed'),
    deleted: changes('deleted'),
    attention: findings('attention'),
    warnings: findings('warning'),
  };
}

export function tallyText(cluster: ClusterReport): string {
  const { releases, created, changed, deleted, attention, warnings } = tally([cluster]);
  return [
    counted(releases, 'release'),
    `${counted(changed, 'object')} changed, ${grouped(created)} created, ${grouped(deleted)} deleted`,
    `${counted(attention, 'needs-attention entry', 'needs-attention entries')}, ${counted(warnings, 'warning')}`,
    ...(cluster.render ? [`${counted(cluster.render.releases, 'release')} rendered`] : []),
  ].join('; ');
}

/** The answer to "can I upgrade?", in words of seatrial's own. */
export function headline(cluster: ClusterReport): string {
  const { verdict, command, from, to, reached, findings } = cluster;
  if (command === undefined && from === undefined && !cluster.upgrade) return 'it could not be rehearsed';
  const errors = findings.filter(({ severity }) => severity === 'error');
  const lost = errors.filter(({ type }) => type === 'data-loss');
  if (lost.length > 0) return counted(lost.length, 'claim is lost', 'claims are lost');
  const hasFailed = errors.some(({ type }) => type === 'failure');
  if (hasFailed && command !== undefined) return 'the command fails';
  const state = progressOf(cluster);
  if (hasFailed) return reached === to ? `the upgrade from ${from} to ${to} skips a migration` : state;
  const broken = errors.flatMap(({ type, objects }) => (type === 'render' ? objects : [])).length;
  const gates = GATES.filter((gate) => errors.some(({ type }) => type === gate));
  const faults = [
    ...(broken > 0 ? [`${counted(broken, 'release no longer renders', 'releases no longer render')}`] : []),
    ...(gates.length > 0 ? [`--fail-on ${gates.join(',')} holds it back`] : []),
  ];
  if (faults.length > 0) return `${state}, but ${faults.join(' and ')}`;
  if (verdict === 'inconclusive') return `${state} here, but the real one may differ`;
  const entries = findings.filter(({ type }) => type === 'attention').length;
  return entries > 0 ? `${state}, and ${counted(entries, 'entry needs', 'entries need')} attention` : state;
}

function progressOf({ from, to, reached, migrations }: ClusterReport): string {
  if (from === undefined || to === undefined) return `the command ${migrations.at(-1)?.exit ? 'stops' : 'completes'}`;
  if (from >= to) return `there is nothing to run at ${from}`;
  return `the upgrade from ${from} to ${to} ${reached === to ? 'completes' : `stops at ${reached}`}`;
}

export function overallHeadline(clusters: ClusterReport[]): string {
  const [only, ...others] = clusters;
  if (only === undefined) return 'this shard has no cluster';
  if (others.length === 0) return headline(only);
  const counts = VERDICTS.map((each) => [clusters.filter(({ verdict }) => verdict === each).length, each] as const);
  return `${counted(clusters.length, 'cluster')}: ${counts.flatMap(([count, each]) => (count > 0 ? `${count} ${each}` : [])).join(', ')}`;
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
