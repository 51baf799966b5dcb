import type { ControllerContext } from '../../fakes/controllers/controller.ts';
import { Writer } from '../../fakes/controllers/writer.ts';
import { objectsAt, textAt } from '../../fakes/values/paths.ts';
import { ASSUMED } from '../../fakes/values/unknown.ts';
import { liveReleases } from './flux/release-order.ts';

/** Makes each Secret that the old fleet's releases need for their values and that nothing has made. Returns whether there was one. */
export function assumeValuesSecrets(context: ControllerContext): boolean {
  const lacking = liveReleases(context.api).flatMap((release) =>
    objectsAt(release, 'spec.valuesFrom')
      .filter(({ kind, optional }) => kind === 'Secret' && optional !== true)
      .map((each) => ({ name: textAt(each, 'name'), namespace: release.metadata.namespace }))
      .filter(({ name, namespace }) => !context.objects.get('Secret', name, namespace)),
  );
  const annotations = { [ASSUMED]: 'made by hand' };
  for (const place of lacking)
    new Writer(context).create({ apiVersion: 'v1', kind: 'Secret', metadata: { ...place, annotations } });
  return lacking.length > 0;
}
