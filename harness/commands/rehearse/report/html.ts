import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_FOLDER } from '../../../../fakes/shim/scripts.ts';
import { clip, grouped } from '../../../../fakes/values/text.ts';
import type { ClusterReport } from '../document.ts';
import { Markup, markup } from './markup.ts';
import { changeSection, findingSections, type Line, lineText, type Section } from './outline.ts';
import { objectRows, type RowStatus, ROW_STATUSES, type Row } from './rows.ts';
import * as summary from './summary.ts';
import { oneLine } from '../../../report/text.ts';

/** Lines beyond this many go into one folded block of text, which a browser does not lay out until it is opened. */
const MOST_LINES = 12;
const TILES: RowStatus[] = ['culprit', 'render', 'downgrade', 'attention', 'delete', 'created', 'changed', 'unchanged'];
const OPEN_SECTIONS = ['attention', 'downgrade', 'delete'];

/** One page that needs no other file. Its policy lets nothing run or load but its own script and style. */
export function htmlReport(clusters: ClusterReport[]): string {
  const [style, script] = [asset('page.css'), asset('page.js')];
  const allowed = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const verdict = summary.overallVerdict(clusters);
  const { rows, lines } = objectRows(clusters);
  const data = JSON.stringify({ outcomes: ROW_STATUSES, rows, lines }).replaceAll('<', '\\u003c');
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${allowed(style)}; script-src ${allowed(script)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Rehearsal: ${verdict}</title>
<style>${new Markup(style)}</style>
<header class="${verdict}">
  <p>seatrial rehearse</p>
  <h1><span class="verdict ${verdict}">${verdict}</span> <span class="headline">${summary.overallHeadline(clusters)}</span></h1>
</header>
<main>
<nav class="tiles" aria-label="Objects by outcome">${TILES.map((outcome) => tile(outcome, rows))}</nav>
${clusters.map((cluster) => clusterPanel(cluster, clusters.length === 1))}
<section class="panel" id="objects">
  <form>
    <h2>Objects</h2>
    <input type="search" name="search" aria-label="Search" placeholder="Search names, fields and messages">
    <select name="outcome" aria-label="Outcome"><option value="">Every outcome</option></select>
    <select name="namespace" aria-label="Namespace"><option value="">Every namespace</option></select>
    <select name="cluster" aria-label="Cluster" ${clusters.length < 2 && 'hidden'}><option value="">Every cluster</option></select>
  </form>
  <div id="rows"></div>
  <footer><output id="count"></output> <button id="more">Show more</button></footer>
</section>
</main>
<script type="application/json" id="data">${new Markup(data)}</script>
<script type="module">${new Markup(script)}</script>
</html>
`.source;
}

function asset(name: string): string {
  // A browser turns CRLF into LF before it checks the policy's hash, so the same is done here.
  return fs
    .readFileSync(path.join(PACKAGE_FOLDER, 'harness/commands/rehearse/report', name), 'utf8')
    .replaceAll('\r\n', '\n');
}

function tile(outcome: RowStatus, rows: Row[]): Markup | false {
  const count = rows.filter(({ outcomes }) => outcomes.includes(outcome)).length;
  const isAlwaysShown = ['attention', 'delete', 'changed', 'unchanged'].includes(outcome);
  if (count === 0 && !isAlwaysShown) return false;
  return markup`<button class="${outcome}" value="${outcome}" ${count === 0 && 'disabled'}><b>${grouped(count)}</b> ${ROW_STATUSES[outcome]}</button>`;
}

function clusterPanel(cluster: ClusterReport, isAlone: boolean): Markup {
  const { name, verdict, takenAt, migrations } = cluster;
  const findings = findingSections(cluster);
  const output = summary.lastOutput(cluster).map((line) => oneLine(clip(line, 2000)));
  const cells = (tag: string, texts: string[]) => texts.map((text) => markup`<${tag}>${oneLine(text)}</${tag}>`);
  const table = markup`<table>
    <tr>${cells('th', summary.MIGRATION_COLUMNS)}</tr>
    ${migrations.map((each) => markup`<tr class="${each.status}">${cells('td', summary.migrationCells(each))}</tr>`)}
  </table>`;
  return markup`<details class="panel cluster" ${isAlone && 'open'}>
  <summary>
    ${!isAlone && markup`<span class="verdict ${verdict}">${verdict}</span>`}
    <h2>${oneLine(name)}</h2>
    <span class="aside">${isAlone ? summary.tallyText(cluster) : summary.headline(cluster)}${takenAt && `; as of ${oneLine(takenAt)}`}</span>
  </summary>
  ${findings.filter(({ severity }) => severity !== 'notice').map((each) => section(each, each.severity, true))}
  ${output.length > 0 && markup`<details class="section" open><summary>Last output</summary><pre>${output.join('\n')}</pre></details>`}
  <div class="columns">
    <div>${migrations.length > 0 && table} ${cluster.groups.length > 0 && section(changeSection(cluster), 'changes', true)}</div>
    <div>${findings.filter(({ severity }) => severity === 'notice').map((each) => section(each, each.type, OPEN_SECTIONS.includes(each.type)))}</div>
  </div>
</details>`;
}

function section({ title, lines }: Section, tone: string, isOpen: boolean): Markup {
  const rest = lines.slice(MOST_LINES).map((line) => lineText(line).join(''));
  return markup`<details class="section ${tone}" ${isOpen && 'open'}>
  <summary>${title} <span class="badge">${grouped(lines.length)}</span></summary>
  <ul>${lines.slice(0, MOST_LINES).map((line) => item(line, tone === 'changes'))}</ul>
  ${rest.length > 0 && markup`<details><summary class="aside">${grouped(rest.length)} more</summary><pre>${rest.join('\n')}</pre></details>`}
</details>`;
}

function item({ subject, text, aside }: Line, isDiff: boolean): Markup {
  const code = markup`<code data-sign="${isDiff && text.charAt(0)}">${oneLine(clip(text, 2000))}</code>`;
  return markup`<li>${subject && markup`<b>${oneLine(subject)}</b>`}<span>${code} <span class="aside">${oneLine(aside ?? '')}</span></span></li>`;
}
