import { counted } from '../../../../../fakes/values/text.ts';
import { oneLine } from '../../../../report/text.ts';
import { UNMOUNTED } from '../../consequences/unmounted-claims.ts';
import type { ClusterReport, Finding } from '../../result/document.ts';
import { type FindingType, GATES, VERDICTS } from '../../result/verdict.ts';
import { someOf } from '../sections/line.ts';
import { hasRun, hasStopped, notRehearsed } from './releases.ts';
import { byVerdict, overallVerdict } from './summary.ts';

const LOSS_NOUNS = { PersistentVolumeClaim: 'claim', PersistentVolume: 'volume', other: 'custom resource' };

/** The answer to "can I upgrade?". It holds no text from the cluster, so no format has to escape it. */
export function headline(cluster: ClusterReport): string {
  if (!hasRun(cluster)) return 'it could not be rehearsed';
  const { verdict, findings } = cluster;
  const errors = findings.filter(({ severity }) => severity === 'error');
  const gates = GATES.filter((gate) => errors.some(({ type }) => type === gate));
  const [losses, stop] = [lossClauses([cluster]), stopClauses(cluster)];
  const faults = [
    ...faultClauses([cluster]),
    ...(gates.length > 0 ? [`--fail-on ${gates.join(',')} holds it back`] : []),
  ];
  const caveats = caveatClauses([cluster]);
  if (losses.length + stop.length > 0) return listed([...losses, ...stop, ...faults, ...caveats]);

  const state = progressOf(cluster);
  if (faults.length > 0) return `${state}, but ${listed([...faults, ...caveats])}`;
  if (verdict === 'inconclusive') {
    const doubt = `the real ${state.startsWith('Flux') ? 'upgrade' : 'one'} may differ`;
    return `${state} here, but ${listed([doubt, ...caveats])}`;
  }
  const entries = findings.filter(({ type }) => type === 'attention').length;
  const attention = clause(entries, 'entry needs attention', 'entries need attention');
  if (caveats.length > 0) return `${state}, but ${listed([...caveats, ...attention])}`;
  return [state, ...attention].join(', and ');
}

/** The same for all clusters. It names the worst of them, each as `show` spells it. */
export function overallHeadline(clusters: ClusterReport[], show = oneLine): string {
  const [only, ...others] = clusters;
  if (only === undefined) return 'this shard has no cluster';
  if (others.length === 0) return headline(only);
  const namesOf = (verdict: string) =>
    byVerdict(clusters, 'worst')
      .filter((each) => each.verdict === verdict)
      .map(({ name }) => show(name));
  const counts = VERDICTS.flatMap((verdict) => clause(namesOf(verdict).length, verdict, verdict));
  const worst = overallVerdict(clusters);
  const named = worst === 'pass' ? '' : ` (${someOf(namesOf(worst))})`;
  const totals = [...lossClauses(clusters), ...faultClauses(clusters), ...caveatClauses(clusters)];
  return `${counted(clusters.length, 'cluster')}: ${counts.join(', ')}${named}${totals.length > 0 ? `; ${listed(totals)}` : ''}`;
}

function progressOf({ command, from, to, reached, migrations, upgrade }: ClusterReport): string {
  if (command !== undefined) return `the command ${migrations.at(-1)?.exit ? 'stops' : 'completes'}`;
  if (from !== undefined && to !== undefined && from < to)
    return `the upgrade from ${from} to ${to} ${reached === to ? 'completes' : `stops at ${reached}`}`;
  if (upgrade === undefined) return `there is nothing to run at ${from}`;
  const { upgraded, installed } = upgrade;
  const installs = installed.length > 0 ? ` and installs ${counted(installed.length, 'release')}` : '';
  return `Flux upgrades ${upgraded.length > 0 ? counted(upgraded.length, 'release') : 'no release'}${installs}`;
}

function stopClauses(cluster: ClusterReport): string[] {
  const { command, from, to, findings } = cluster;
  if (!findings.some(({ type }) => type === 'failure')) return [];
  if (command !== undefined) return ['the command fails'];
  return [hasStopped(cluster) ? progressOf(cluster) : `the upgrade from ${from} to ${to} skips a migration`];
}

function lossClauses(clusters: ClusterReport[]): string[] {
  const nouns = objectsIn(clusters, 'data-loss').map((name) => {
    const [kind] = name.split('/');
    return LOSS_NOUNS[kind === 'PersistentVolumeClaim' || kind === 'PersistentVolume' ? kind : 'other'];
  });
  const counts = Object.values(LOSS_NOUNS).flatMap((noun) =>
    clause(nouns.filter((each) => each === noun).length, noun),
  );
  return nouns.length > 0 ? [`${listed(counts)} ${nouns.length === 1 ? 'is' : 'are'} lost`] : [];
}

function faultClauses(clusters: ClusterReport[]): string[] {
  const unused = clusters
    .filter(hasRun)
    .flatMap((cluster) => findingsOf(cluster, 'input').map(({ message }) => message));
  return [
    ...clause(objectsIn(clusters, 'upgrade-fails').length, 'release fails to upgrade', 'releases fail to upgrade'),
    ...clause(objectsIn(clusters, 'render').length, 'release no longer renders', 'releases no longer render'),
    ...clause(new Set(unused).size, 'acceptance matches no loss', 'acceptances match no loss'),
  ];
}

/** What does not fail a rehearsal, but must not be missed. */
function caveatClauses(clusters: ClusterReport[]): string[] {
  // Without charts, Flux may yet bring the workload back.
  const orphans = clusters.filter(({ upgrade }) => upgrade).flatMap((cluster) => findingsOf(cluster, 'orphan'));
  const unmounted = orphans.flatMap(({ message, objects }) => (message === UNMOUNTED ? objects : []));
  const accepted = clusters.flatMap(({ findings }) => findings.filter((each) => each.accepted !== undefined));
  return [
    ...clause(accepted.length, 'loss is accepted', 'losses are accepted'),
    ...clause(unmounted.length, 'claim is no longer mounted', 'claims are no longer mounted'),
    ...clause(objectsIn(clusters, 'downgrade').length, 'release is downgraded', 'releases are downgraded'),
    ...clause(clusters.flatMap(notRehearsed).length, 'release is not rehearsed', 'releases are not rehearsed'),
  ];
}

function objectsIn(clusters: ClusterReport[], type: FindingType): string[] {
  return clusters.flatMap((cluster) => [...new Set(findingsOf(cluster, type).flatMap(({ objects }) => objects))]);
}

function findingsOf({ findings }: ClusterReport, type: FindingType): Finding[] {
  return findings.filter((each) => each.type === type && each.accepted === undefined);
}

function clause(count: number, one: string, many?: string): string[] {
  return count > 0 ? [counted(count, one, many)] : [];
}

function listed(parts: string[]): string {
  return [parts.slice(0, -1).join(', '), ...parts.slice(-1)].filter(Boolean).join(' and ');
}
