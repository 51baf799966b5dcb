import type { ControllerContext } from '../../fakes/controllers/controller.ts';
import { Writer } from '../../fakes/controllers/writer.ts';
import { groupBy } from '../../fakes/values/groups.ts';
import { objectsAt, textAt } from '../../fakes/values/paths.ts';
import { ASSUMED, unknownValue } from '../../fakes/values/unknown.ts';
import { liveReleases } from './flux/release-order.ts';

/** Makes, with unknown values, what the old fleet's releases take values from and nothing has made. Returns whether there was any. */
export function assumeOutsideValues(context: ControllerContext): boolean {
  const lacking = liveReleases(context.api).flatMap((release) =>
    objectsAt(release, 'spec.valuesFrom').flatMap((reference) => {
      const kind = (['Secret', 'ConfigMap'] as const).find((each) => each === reference.kind);
      const [name, key, { namespace }] = [textAt(reference, 'name'), textAt(reference, 'valuesKey'), release.metadata];
      return kind && reference.optional !== true && !context.objects.get(kind, name, namespace)
        ? { kind, name, namespace, key: key || 'values.yaml' }
        : [];
    }),
  );
  for (const alike of groupBy(lacking, ({ kind, name, namespace }) => `${kind}/${namespace}/${name}`)) {
    const [{ kind, name, namespace }] = alike;
    const values = Object.fromEntries(alike.map(({ key }) => [key, unknownValue(key)]));
    const metadata = { name, namespace, annotations: { [ASSUMED]: 'made outside the repository' } };
    new Writer(context).create({
      apiVersion: 'v1',
      kind,
      metadata,
      [kind === 'Secret' ? 'stringData' : 'data']: values,
    });
  }
  return lacking.length > 0;
}
