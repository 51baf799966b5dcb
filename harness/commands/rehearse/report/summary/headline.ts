import { counted, listed } from '../../../../../fakes/values/text.ts';
import type { Check } from '../../../../checks/check.ts';
import { dataLoss } from '../../../../checks/data-loss.ts';
import { CHECKS, GATES } from '../../../../checks/table.ts';
import { oneLine } from '../../../../report/text.ts';
import type { ClusterReport } from '../../result/document.ts';
import { UNUSED, VERDICTS } from '../../result/verdict.ts';
import { someOf } from '../sections/line.ts';
import { hasRun, hasStopped, notRehearsed } from './releases.ts';
import { byVerdict, overallVerdict } from './summary.ts';

/** The answer to "can I upgrade?". It holds no text from the cluster, so no format has to escape it. */
export function headline(cluster: ClusterReport): string {
  return outcomeText(cluster) + scopeText([cluster]);
}

function outcomeText(cluster: ClusterReport): string {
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
  return `${counted(clusters.length, 'cluster')}: ${counts.join(', ')}${named}${totals.length > 0 ? `; ${listed(totals)}` : ''}${scopeText(clusters)}`;
}

/** A pass without charts must not be taken for that of the whole upgrade. */
function scopeText(clusters: ClusterReport[]): string {
  const isPartial = clusters.every(({ verdict, upgrade }) => verdict === 'pass' && upgrade === undefined);
  return isPartial ? ' (no charts were given, so only the migrations are judged)' : '';
}

function progressOf({ command, from, to, reached, migrations, upgrade, changes }: ClusterReport): string {
  if (command !== undefined) return `the command ${migrations.at(-1)?.exit ? 'stops' : 'completes'}`;
  if (from !== undefined && to !== undefined && from < to)
    return `the upgrade from ${from} to ${to} ${reached === to ? 'completes' : `stops at ${reached}`}`;
  if (upgrade === undefined) return `there is nothing to run at ${from}`;
  const { upgraded, installed, applied = [] } = upgrade;
  if (upgrade.applied?.length === 0 && changes.length + upgraded.length === 0) return 'nothing in this fleet changes';
  const done = [
    ...(applied.length > 0 ? [`applies ${counted(applied.length, 'Kustomization')}`] : []),
    ...(upgraded.length > 0 ? [`upgrades ${counted(upgraded.length, 'release')}`] : []),
    ...(installed.length > 0 ? [`installs ${counted(installed.length, 'release')}`] : []),
  ];
  return `Flux ${listed(applied.length + upgraded.length > 0 ? done : ['upgrades no release', ...done])}`;
}

function stopClauses(cluster: ClusterReport): string[] {
  const { command, from, to, findings } = cluster;
  if (!findings.some(({ type, check = type }) => check === 'failure')) return [];
  if (command !== undefined) return ['the command fails'];
  return [hasStopped(cluster) ? progressOf(cluster) : `the upgrade from ${from} to ${to} skips a migration`];
}

function lossClauses(clusters: ClusterReport[]): string[] {
  return clausesOf(clusters, [dataLoss]);
}

function faultClauses(clusters: ClusterReport[]): string[] {
  const findings = clusters.flatMap((cluster) => cluster.findings);
  const unused = (name: string) =>
    new Set(findings.flatMap(({ check, message }) => (check === name ? message : []))).size;
  return [
    ...clausesOf(
      clusters,
      CHECKS.filter((check) => check.severity === 'error' && check !== dataLoss),
    ),
    ...clause(unused(UNUSED.acceptance), 'acceptance matches nothing', 'acceptances match nothing'),
    ...clause(unused(UNUSED.filter), 'filter matches no release', 'filters match no release'),
  ];
}

/** What does not fail a rehearsal, but must not be missed. */
function caveatClauses(clusters: ClusterReport[]): string[] {
  const accepted = clusters.flatMap(({ findings }) => findings.filter((each) => each.accepted !== undefined));
  const untouched = clusters.flatMap(({ upgrade }) => upgrade?.chartless ?? []).length;
  const untried = clusters.flatMap(notRehearsed).length - untouched;
  const losses = accepted.filter(({ type }) => type === dataLoss.type).length;
  return [
    ...clause(losses, 'loss is accepted', 'losses are accepted'),
    ...clause(accepted.length - losses, 'finding is accepted', 'findings are accepted'),
    ...clausesOf(
      clusters,
      CHECKS.filter(({ severity }) => severity === 'notice'),
    ),
    ...clause(untried, 'release is not rehearsed', 'releases are not rehearsed'),
    ...clause(untouched, 'untouched release has no chart', 'untouched releases have no chart'),
  ];
}

/** Objects of two clusters are two objects, even if they have one name. */
function clausesOf(clusters: ClusterReport[], checks: Check[]): string[] {
  return checks.flatMap((check) => {
    const objects = clusters.flatMap(({ findings }, i) =>
      findings
        .filter((each) => (each.check ?? each.type) === (check.name ?? check.type) && each.type === check.type)
        .filter((each) => each.accepted === undefined)
        .map((each) => each.objects.map((name) => `${name} ${i}`)),
    );
    return (objects.length > 0 && check.clause?.(objects)) || [];
  });
}

function clause(count: number, one: string, many?: string): string[] {
  return count > 0 ? [counted(count, one, many)] : [];
}
