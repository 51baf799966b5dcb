import { clip, firstLines, grouped } from '../../../../fakes/values/text.ts';
import type { ClusterReport } from '../document.ts';
import { changeSection, findingSections, lineText, type Section } from './outline.ts';
import * as summary from './summary.ts';
import { oneLine, type Paint, painter, type TextStyle } from '../../../report/text.ts';

const STYLES: Record<string, TextStyle> = {
  pass: ['bold', 'green'],
  inconclusive: ['bold', 'yellow'],
  fail: ['bold', 'red'],
  error: ['bold', 'red'],
  notice: 'bold',
  passed: 'green',
  failed: 'red',
};
const MOST_CHANGES = 30;
const MOST_NOTICES = 10;
const MOST_ERRORS = 100;

/** The report for a terminal. The most important part comes last, next to the prompt. */
export function textReport(clusters: ClusterReport[], hasColour: boolean): string {
  const paint = painter(hasColour);
  const verdict = (word: string, text: string) => `${paint(STYLES[word] ?? 'bold', word.toUpperCase())}: ${text}`;
  const blocks = clusters.flatMap((cluster) => clusterBlocks(cluster, paint));
  const each = clusters.map((cluster) =>
    verdict(cluster.verdict, `${oneLine(cluster.name)}: ${summary.headline(cluster)}`),
  );
  if (each.length > 1) blocks.push(each);
  blocks.push([verdict(summary.overallVerdict(clusters), summary.overallHeadline(clusters))]);
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function clusterBlocks(cluster: ClusterReport, paint: Paint): string[][] {
  const taken = cluster.takenAt ? `, as of ${oneLine(cluster.takenAt)}` : '';
  const findings = findingSections(cluster);
  const notices = findings.filter(({ severity }) => severity === 'notice');
  const errors = findings.filter(({ severity }) => severity !== 'notice');
  const output = summary.lastOutput(cluster).map((line) => `  ${paint('dim', '|')} ${oneLine(clip(line))}`);
  return [
    [paint(['bold', 'underline'], `Cluster ${oneLine(cluster.name)}${taken}`), summary.tallyText(cluster)],
    migrationTable(cluster, paint),
    sectionLines(changeSection(cluster), MOST_CHANGES, paint),
    ...notices.map((section) => sectionLines(section, MOST_NOTICES, paint)),
    output.length > 0 ? [paint('bold', 'Last output'), ...output] : [],
    ...errors.map((section) => sectionLines(section, MOST_ERRORS, paint)),
  ].filter((lines) => lines.length > 0);
}

function migrationTable({ migrations }: ClusterReport, paint: Paint): string[] {
  if (migrations.length === 0) return [];
  const rows = [summary.MIGRATION_COLUMNS, ...migrations.map((each) => summary.migrationCells(each).map(oneLine))];
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const cell = (text: string, column: number) => {
    const padded = column < 2 ? text.padEnd(width(column)) : text.padStart(width(column));
    const style = column === 1 && STYLES[text];
    return style ? paint(style, padded) : padded;
  };
  return rows.map((row, i) => (i === 0 ? paint('bold', row.map(cell).join('  ')) : row.map(cell).join('  ')));
}

function sectionLines({ title, severity, lines }: Section, most: number, paint: Paint): string[] {
  if (lines.length === 0) return [];
  // The bullet also stops a CI runner from reading cluster text, such as `::error`, as a command.
  const shown = lines.map(lineText).map(([main, aside]) => `• ${main}${paint('dim', aside)}`);
  return [
    paint(STYLES[severity] ?? 'bold', `${title} (${grouped(lines.length)})`),
    ...firstLines(shown, most).map((line) => `  ${line}`),
  ];
}
