import path from 'node:path';
import { Document, isCollection, isMap } from 'yaml';
import { InputError } from '../../../fakes/values/errors.ts';
import type { Json, JsonObject } from '../../../fakes/values/json.ts';
import { lastLines } from '../../../fakes/values/lines.ts';
import { valueAt } from '../../../fakes/values/paths.ts';
import { clip, indent } from '../../../fakes/values/text.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import { type Change, compareClusters, compareValues } from '../../objects/compare.ts';
import { identity } from '../../objects/reference.ts';
import { findStamp, parseStamp, stampedVersion } from '../../objects/stamp.ts';
import { referenceTo, type VaryingFields } from '../../repro/checks.ts';
import { changeCheck } from '../../repro/save-run.ts';
import type { FirstRun } from './first-run.ts';
import type { OutsideCommand } from './outside-commands.ts';

/** A key of a file, with the sentence above it. One that is `off` is written as a comment. */
export interface Setting {
  key: string;
  value: Json;
  comment?: string;
  isOff?: boolean;
}

export function projectText(settings: Setting[], outside: OutsideCommand[]): string {
  const stubs = outside.flatMap(({ name, place }) => [
    comment(`${name}, first called at ${place}`),
    `- ${flow({ call: { command: name, args: 'WORDS-TO-MATCH' }, reply: { stdout: '' } })}`,
  ]);
  const about = comment(
    'Programs that act outside the cluster. While one has a stub, the real one never runs, and a call that no stub\nmatches is an error. Fill in `args` (or remove it, to match every call) and the reply.',
  );
  const parts = [schemaLine('.', 'project'), ...settings.map(settingText)];
  return `${[...parts, ...(stubs.length > 0 ? [`${about}\nstubs:\n${indent(stubs.join('\n'))}`] : [])].join('\n\n')}\n`;
}

export function caseText(settings: Setting[], run: FirstRun): string {
  const stubs = run.stubbed.flatMap((command) => [
    comment(`${command} succeeds and prints nothing here. Give it the reply of the real one.`),
    `- ${flow({ call: { command }, reply: { stdout: '' } })}`,
  ]);
  const { name, ...outcome } = outcomeOf(run);
  const example = { release: 'tenant-a/db', values: { replicas: 2 } };
  const state = run.state.length > 0 ? ['state:', ...run.state.map((entry) => `  - ${flow(entry)}`)] : ['# state:'];
  const body = [
    `name: ${flow(name)}`,
    ...(run.drafted
      ? ['complete: true', comment('These objects are drafted. Make them more like yours, and add others.')]
      : [comment('Add the objects that the script is meant to change, such as:')]),
    ...state,
    `${run.state.length > 0 ? '  # ' : '#   '}- ${flow(example)}`,
    comment('This is what the script did, which may not be what it should do.'),
    ...Object.entries(outcome).map(([key, value]) => settingText({ key, value: value ?? null })),
  ];
  const top = [...settings.map(settingText), ...(stubs.length > 0 ? [`stubs:\n${indent(stubs.join('\n'))}`] : [])];
  return `${[schemaLine('..', 'case'), ...top].join('\n')}\ncases:\n  - ${indent(body.join('\n'), '    ').trimStart()}\n`;
}

/** Why a run cannot be expected to happen again, if it cannot. */
export function troubleOf({ attempt }: FirstRun): string | undefined {
  return attempt instanceof InputError ? attempt.message : attempt.problems[0]?.message;
}

function outcomeOf(run: FirstRun): JsonObject & { name: string } {
  const { attempt, stamp } = run;
  if (attempt instanceof InputError || troubleOf(run))
    return { name: 'it runs on an empty cluster', expect: { exit: 0 } };
  const changes = compareClusters(attempt.before, attempt.after);
  const changed = changes.map(({ object }) => referenceTo(object, attempt.types));
  const version = stamp && stampedVersion(attempt.after, parseStamp(stamp.reference));
  const expect = {
    exit: attempt.exit,
    ...(typeof version === 'string' && { stamp: version }),
    changed: changed.length > 0 ? { exactly: changed } : 'none',
  };
  if (run.drafted) {
    const work = changes.filter(({ object }) => !stamp || !findStamp([object], parseStamp(stamp.reference)));
    const objects = objectChecks(work, attempt, run.drafted.again);
    return { name: 'it runs on a drafted cluster', expect: { ...expect, ...(work.length > 0 && { objects }) } };
  }
  return { name: attempt.exit === 0 ? 'it runs on an empty cluster' : 'it fails on an empty cluster', expect };
}

/** A field that differs between two runs only has to be there. */
function objectChecks(changes: Change[], { types }: Attempt, again: Attempt): JsonObject {
  const twins = new Map(again.after.map((object) => [identity(object), object]));
  const varying: VaryingFields = {
    along: (object, field) =>
      compareValues(valueAt(object, field), valueAt(twins.get(identity(object)), field)).map(() => ({})),
  };
  return Object.fromEntries(changes.map((change) => [referenceTo(change.object, types), changeCheck(change, varying)]));
}

export function lastWords({ stderr, stdout }: { stderr: string; stdout: string }): string {
  return clip(lastLines(stderr, 1)[0] ?? lastLines(stdout, 1)[0] ?? 'it printed nothing');
}

/** A path as a file in `folder` names it. */
export function relativeTo(folder: string, file: string): string {
  return path.relative(folder, file) || '.';
}

function settingText({ key, value, comment: about, isOff }: Setting): string {
  const document = new Document({ [key]: value });
  const node = document.get(key, true);
  // Each object's checks get a line of their own.
  const objects: unknown = isMap(node) ? node.get('objects', true) : undefined;
  for (const map of [node, objects])
    if (isMap(map)) for (const { value: inner } of map.items) if (isCollection(inner)) inner.flow = inner !== objects;
  const text = document.toString(STYLE).trimEnd();
  return [...(about ? [comment(about)] : []), isOff ? comment(text) : text].join('\n');
}

const STYLE = { lineWidth: 0, singleQuote: true };

function flow(value: Json): string {
  return new Document(value, { flow: true }).toString(STYLE).trimEnd();
}

function comment(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ').replace(/^/gm, '# ');
}

function schemaLine(root: string, kind: string): string {
  return `# yaml-language-server: $schema=${root}/node_modules/seatrial/dist/${kind}.schema.json`;
}
