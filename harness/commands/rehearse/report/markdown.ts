import { clip, counted, firstLines, grouped } from '../../../../fakes/values/text.ts';
import type { ClusterReport } from '../document.ts';
import { type Verdict, VERDICTS } from '../verdict.ts';
import { changeSection, findingSections, lineText, type Section } from './outline.ts';
import * as summary from './summary.ts';
import { oneLine } from '../../../report/text.ts';

const MARKS: Record<Verdict, string> = { pass: '✅', inconclusive: '⚠️', fail: '❌', error: '❌' };
/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 60_000;
const MOST_LINES = 20;
const MOST_ROWS = 100;

/** The report for a pull request. Cluster text appears only as code, so it cannot become a link or a mention. */
export function markdownReport(clusters: ClusterReport[]): string {
  const verdict = summary.overallVerdict(clusters);
  const worstFirst = clusters.toSorted((a, b) => VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict));
  const rows = worstFirst.map((each) => [
    code(each.name),
    `${MARKS[each.verdict]} ${each.verdict}`,
    summary.headline(each),
  ]);
  const blocks = [
    `## ${MARKS[verdict]} Rehearsal: ${verdict}`,
    `Result: ${summary.overallHeadline(clusters)}.`,
    ...(clusters.length > 1 ? [table(['Cluster', 'Verdict', 'Result'], rows)] : []),
    ...worstFirst.flatMap(clusterBlocks),
  ];
  let size = 0;
  const kept = blocks.filter((block) => (size += block.length + 2) <= MOST_CHARACTERS);
  if (kept.length < blocks.length)
    kept.push(`… and ${counted(blocks.length - kept.length, 'more part')}: see the HTML report.`);
  return `${kept.join('\n\n')}\n`;
}

function clusterBlocks(cluster: ClusterReport): string[] {
  const findings = findingSections(cluster);
  const output = summary.lastOutput(cluster).map((line) => oneLine(clip(line)));
  const rows = cluster.migrations.map(summary.migrationCells).map(([name = '', ...rest]) => [code(name), ...rest]);
  return [
    `### ${MARKS[cluster.verdict]} ${code(cluster.name)}`,
    `${summary.tallyText(cluster)}.`,
    ...findings.filter(({ severity }) => severity !== 'notice').map((section) => folded(section, true)),
    ...(output.length > 0 ? [`Last output:\n\n${fenced(output)}`] : []),
    ...(rows.length > 0 ? [table(summary.MIGRATION_COLUMNS, rows)] : []),
    ...(cluster.groups.length > 0 ? [folded(changeSection(cluster), true)] : []),
    ...findings
      .filter(({ severity }) => severity === 'notice')
      .map((section) => folded(section, section.type === 'attention')),
  ];
}

function folded({ title, lines }: Section, isOpen: boolean): string {
  const texts = lines.map((line) => lineText(line).join(''));
  const body = fenced(firstLines(texts, MOST_LINES));
  return `<details${isOpen ? ' open' : ''}><summary><b>${title}</b> (${grouped(lines.length)})</summary>\n\n${body}\n\n</details>`;
}

function table(head: string[], rows: string[][]): string {
  const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [row(head), row(head.map(() => '---')), ...firstLines(rows.map(row), MOST_ROWS)].join('\n');
}

function fenced(lines: string[]): string {
  const text = lines.join('\n');
  const fence = backticks(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}

function code(text: string): string {
  const fence = backticks(text, 1);
  const space = fence.length > 1 ? ' ' : '';
  return fence + space + oneLine(text) + space + fence;
}

/** A fence that is longer than any run of backticks in the text, so that the text cannot close it. */
function backticks(text: string, fewest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), fewest));
}
