import type { Json } from '../../../../fakes/values/json.ts';
import { stringifyJson } from '../../../../fakes/encoding/json.ts';
import { SIGNS, signOf } from '../../../report/changes.ts';
import { groupBy } from '../../../../fakes/values/groups.ts';
import { clip, counted, grouped } from '../../../../fakes/values/text.ts';
import type { ClusterReport, Field, Finding, Group } from '../document.ts';
import type { FindingType } from '../verdict.ts';
import { oneLine } from '../../../report/text.ts';

const TITLES: Record<FindingType, string> = {
  input: 'Bad input',
  'data-loss': 'Lost data',
  'upgrade-fails': 'Fails to upgrade',
  stuck: 'Stuck',
  orphan: 'Orphans',
  restart: 'Restarts',
  failure: 'Failure',
  culprit: 'Culprits',
  render: 'No longer renders',
  inconclusive: 'Inconclusive',
  attention: 'Needs attention',
  downgrade: 'Downgrades',
  delete: 'Deleted',
  removed: 'Removed fields and labels',
  warning: 'Warnings',
  unmatched: 'Matched nothing',
  image: 'Changed images and versions',
  retry: 'Retries',
  note: 'Notes',
};
/** For these types, one message covers all the objects, so the line adds their count and some examples. */
const GROUPED = new Set<FindingType>([
  'render',
  'upgrade-fails',
  'orphan',
  'restart',
  'inconclusive',
  'downgrade',
  'removed',
  'image',
  'note',
]);
/** A field with more different changes than this shows only the commonest ones. */
const MOST_VARIANTS = 5;

/** A titled list. Each format renders it in its own way. */
export interface Section {
  title: string;
  severity: Finding['severity'];
  lines: Line[];
}

export interface Line {
  /** `412 releases`. */
  subject?: string;
  text: string;
  /** A few of the objects, or where to find a case. */
  aside?: string;
}

export function findingSections({ findings }: ClusterReport): (Section & { type: FindingType })[] {
  return groupBy(findings, ({ type }) => type).map((alike) => {
    const [{ type, severity }] = alike;
    const lines = alike.map(({ message, migration, objects, repro }): Line => {
      const where =
        migration !== undefined && ['inconclusive', 'unmatched'].includes(type) ? `in ${migration}` : undefined;
      if (!GROUPED.has(type) || objects.length === 0)
        return { text: message, aside: repro ? `seatrial run ${repro}` : where };
      return { subject: subjectOf(objects), text: message, aside: examples(objects) };
    });
    return { type, title: TITLES[type], severity, lines };
  });
}

export function changeSection({ groups }: ClusterReport): Section {
  const lines = groupBy(groups, ({ kind, change, path }) => `${kind} ${change} ${path}`).flatMap((variants): Line[] => {
    const shown =
      variants.length > MOST_VARIANTS
        ? variants.slice(0, MOST_VARIANTS - 2).filter(({ count }) => count > 1)
        : variants;
    const rest = variants.slice(shown.length);
    const objects = rest.flatMap((variant) => variant.objects);
    const [next] = rest;
    const others = next && `${signOf(next)} ${next.path} (${counted(rest.length, 'different value')})`;
    return [
      ...shown.map((group) => ({
        subject: subjectOf(group.objects),
        text: groupText(group),
        aside: examples(group.objects),
      })),
      ...(others ? [{ subject: subjectOf(objects), text: others, aside: examples(objects) }] : []),
    ];
  });
  return { title: 'Changes', severity: 'notice', lines };
}

export function fieldText(field: Field, length = 160): string {
  const values = [field.before, field.after].filter((value) => value !== undefined);
  return `${signOf(field)} ${field.path} ${values.map((value) => clip(valueText(value), length)).join(' -> ')}`;
}

export function lineText({ subject, text, aside }: Line): [main: string, aside: string] {
  return [oneLine(`${subject ? `${subject}: ` : ''}${clip(text, 500)}`), aside ? `  (${oneLine(aside)})` : ''];
}

function groupText({ change, path, before, after }: Group): string {
  return path === undefined ? `${SIGNS[change]} ${change}` : fieldText({ path, before, after });
}

/** Quotes a string only where it could be misread, as `"7.1"` and `"null"` could. */
function valueText(value: Json): string {
  const isWord = typeof value === 'string' && /^\w[\w.:/@+-]*$/.test(value) && Number.isNaN(Number(value));
  return isWord && !/^(true|false|null)$/.test(value) ? value : stringifyJson(value);
}

function subjectOf(objects: string[]): string {
  const [kind = 'object', ...others] = new Set(objects.map((name) => name.replace(/\/.*/s, '')));
  const noun = others.length > 0 ? 'object' : kind === 'HelmRelease' ? 'release' : kind;
  return counted(objects.length, noun, noun.endsWith('s') ? `${noun}es` : `${noun.replace(/(?<![aeiou])y$/, 'ie')}s`);
}

function examples(objects: string[]): string {
  const names = objects.slice(0, objects.length > 3 ? 2 : 3).map((name) => name.replace(/^[^/]*\//, ''));
  return names.join(', ') + (objects.length > 3 ? ` and ${grouped(objects.length - 2)} more` : '');
}
