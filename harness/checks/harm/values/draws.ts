import { isCore } from '../../../../fakes/controllers/controller.ts';
import { goJson } from '../../../../fakes/go/json.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import { dottedPath, valueAt, withValue } from '../../../../fakes/values/paths.ts';
import type { Chart } from '../../../charts/load.ts';
import { traitsOf } from '../../../charts/traits.ts';
import { isCredential } from '../../../state/secrets/credentials.ts';
import { cached } from '../../../system/cached.ts';
import { renderedObjects, type Rendering, type Variant } from '../../../upgrade/rendering.ts';
import { secretData } from './facts.ts';
import { defaultsOf, type Leaf, leavesOf, valuesShape, withoutOwnName } from './leaves.ts';

/** A key of a Secret that a chart draws anew on each render. */
export interface Draw {
  /** The value that takes the place of the draw, if values.yaml shows one. */
  valuesKey?: string[];
}

const ANSWERS = new WeakMap<Chart, Map<string, Promise<Map<string, Draw>>>>();

/** The key of `drawsOf`. It is the same for each release of a chart. */
export function drawName(secret: KubeObject, key: string, release: KubeObject): string {
  return `${withoutOwnName(secret.metadata.name, release)}/${key}`;
}

/** The keys that an upgrade changes, and that two equal renders give different values. With `takesNew`, also new keys. */
export async function drawsOf(rendering: Rendering, takesNew: boolean): Promise<Map<string, Draw>> {
  const { release, charts, previous, values } = rendering;
  const { loaded } = charts.new;
  if (!traitsOf(loaded, goJson(values)).draws) return new Map();
  const [before, after] = [keysIn(renderedObjects(previous), release), keysIn(await rendering.objects(), release)];
  const changed = [...after].flatMap(([name, text]) =>
    (before.has(name) ? before.get(name) !== text : takesNew) ? name : [],
  );
  if (changed.length === 0) return new Map();
  // What a lookup finds differs from one release to the next.
  if (loaded.mentions('lookup')) return drawn(rendering, changed);
  const answers = cached(ANSWERS, charts.new, () => new Map<string, Promise<Map<string, Draw>>>());
  return cached(answers, [valuesShape(rendering), ...changed].join('\n'), () => drawn(rendering, changed));
}

async function drawn(rendering: Rendering, changed: string[]): Promise<Map<string, Draw>> {
  const { release, charts, values } = rendering;
  const keysOf = async (variant: Variant) => keysIn(await rendering.again(variant), release);
  const [first, second] = await Promise.all([keysOf({}), keysOf({ draw: 1 })]);
  const names = changed.filter((name) => first.has(name) && second.has(name) && first.get(name) !== second.get(name));

  // One render, in which each password that is not set spells its own path, shows which of them a key takes.
  const isBlank = ({ path, value }: Leaf) => !value && !valueAt(values, path) && isCredential(path, 'set');
  const blanks = names.every((name) => isReplaceable(first.get(name)!))
    ? []
    : leavesOf(defaultsOf(charts.new)).filter(isBlank);
  const marked = blanks.reduce((all, { path }) => withValue(all, path, dottedPath(path)), values);
  const marks = blanks.length > 0 ? await keysOf({ values: marked }) : undefined;
  return new Map(
    names.map((name) => [name, { valuesKey: blanks.find(({ path }) => dottedPath(path) === marks?.get(name))?.path }]),
  );
}

/** A certificate, its key, or a password's hash with a new salt. Data does not depend on these. */
export function isReplaceable(text: string): boolean {
  return /^\s*-----BEGIN |^([^:\n]*:)?\$2[aby]\$\d\d\$/.test(text);
}

function keysIn(objects: KubeObject[] | undefined, release: KubeObject): Map<string, string> {
  const secrets = (objects ?? []).filter((object) => isCore(object, 'Secret'));
  return new Map(
    secrets.flatMap((secret) =>
      Object.entries(secretData(secret)).map(([key, text]) => [drawName(secret, key, release), text]),
    ),
  );
}
