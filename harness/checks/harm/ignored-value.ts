import { applierOf } from '../../../fakes/controllers/flux/kustomize/kustomization.ts';
import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { distinct, groupBy } from '../../../fakes/values/groups.ts';
import { isObject, type KubeObject } from '../../../fakes/values/json.ts';
import { dottedPath, objectAt, valueAt } from '../../../fakes/values/paths.ts';
import { firstLines } from '../../../fakes/values/text.ts';
import { objectName } from '../../objects/reference.ts';
import { kubectlOn } from '../../timeline/commands.ts';
import type { Rendering } from '../../upgrade/rendering.ts';
import { type Check, countingObjects, INCONCLUSIVE, NOTE, outcomesOf } from '../check.ts';
import { type IgnoredValue, ignoredValuesOf } from './values/search.ts';

const FOUND = new WeakMap<Rendering, IgnoredValue[]>();

export const ignoredValue: Check = {
  type: 'ignored-value',
  severity: 'error',
  title: 'Ignored values',
  label: 'Ignored value',
  summary:
    "A value of yours shaped the old chart's objects, the new chart does not read it, and what it set has changed.",
  advice: 'Move the value to its new key.',
  isGrouped: true,
  reasons: [['A value may be ignored, and there is no old chart to show it.', 'Give `--base` or `--old-charts`.']],
  needsCharts: true,
  clause: countingObjects('release has values that are now ignored', 'releases have values that are now ignored'),
  async prepare({ outcomes }) {
    const renderings = outcomes.flatMap(({ rendering }) => rendering ?? []);
    await Promise.all(renderings.map(async (each) => FOUND.set(each, await ignoredValuesOf(each))));
  },
  run: (timeline) =>
    outcomesOf(timeline).flatMap(({ release, rendering, attempt }) =>
      groupBy((rendering && FOUND.get(rendering)) ?? [], ({ effect }) => effect).map((alike) => ({
        ...{ objects: [release], attempt },
        ...wordingOf(alike, release),
      })),
    ),
};

function wordingOf(alike: [IgnoredValue, ...IgnoredValue[]], release: KubeObject) {
  const [{ effect, example }] = alike;
  const keys = firstLines(
    alike.map(({ path }) => dottedPath(path)),
    3,
  ).join(', ');
  const message = `the new chart ignores ${alike.length > 1 ? 'the values' : 'the value'} ${keys}`;
  if (effect === 'kept') return { type: NOTE.type, message: `${message}, which can be removed` };
  // The rest of a field's path may hold the name of another release, which has shared the search.
  const [lastKey] = /[\w-]+$|(?<=\[')[^']*(?='\]$)/.exec(example?.field ?? '') ?? ['a field'];
  if (effect === 'undone')
    return {
      message,
      details: [lastKey === 'apiVersion' ? `the ${example?.kind} goes` : `the ${example?.kind}'s ${lastKey} changes`],
      // Flux would undo a patch of a release that it applies.
      mend: (!applierOf(release) && moveCommand(alike, release)) || advice(alike, release),
    };
  return {
    ...{ type: INCONCLUSIVE.type, hides: 'ignored-value' },
    message: `${message}, and no render of the old chart shows what that changes`,
    mend: `give --base or --old-charts, or take ${keys} out of the values`,
  };
}

/** A JSON patch moves a value without spelling it. */
function moveCommand(ignored: IgnoredValue[], release: KubeObject): string | undefined {
  const pointer = (path: string[]) =>
    ['/spec/values', ...path.map((key) => key.replaceAll('~', '~0').replaceAll('/', '~1'))].join('/');
  const values = objectAt(release, 'spec.values');
  if (!ignored.every(({ path, movedTo }) => movedTo && valueAt(values, path) !== undefined)) return undefined;
  const parents = ignored.flatMap(({ movedTo }) => movedTo!.map((_, i) => movedTo!.slice(0, i)));
  const lacking = distinct(parents, pointer).filter((path) => !isObject(valueAt(values, path)));
  const patch = [
    ...lacking.map((path) => ({ op: 'add', path: pointer(path), value: {} })),
    ...ignored.map(({ path, movedTo }) => ({ op: 'move', from: pointer(path), path: pointer(movedTo!) })),
  ];
  return kubectlOn('patch', release, '--type=json', '-p', stringifyJson(patch));
}

function advice(ignored: IgnoredValue[], release: KubeObject): string {
  const moves = ignored.map(
    ({ path, movedTo }) => `${dottedPath(path)} to ${movedTo ? dottedPath(movedTo) : 'its new key'}`,
  );
  return `in the values of ${objectName(release)}, move ${firstLines(moves, 5).join(', ')}, or remove what is no longer needed`;
}
