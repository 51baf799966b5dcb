import { find } from '../../../fakes/cluster/api.ts';
import type { ControllerContext } from '../../../fakes/controllers/controller.ts';
import { FORCE_AT } from '../../../fakes/controllers/flux/status.ts';
import { goJson } from '../../../fakes/go/json.ts';
import { digest } from '../../../fakes/values/digest.ts';
import { at, type KubeObject } from '../../../fakes/values/json.ts';
import { objectsAt, textAt } from '../../../fakes/values/paths.ts';
import { ASSUMED } from '../../../fakes/values/unknown.ts';
import { REDACTED_ANNOTATION } from '../../attempt/secret-watch.ts';
import { chartSourceOf } from '../../charts/choose.ts';

/** Equal for as long as nothing touches a release's spec, its values or its chart's source. */
export function inputOf(release: KubeObject, { context: { api } }: { context: ControllerContext }): string {
  const sources = objectsAt(release, 'spec.valuesFrom').map((reference) => {
    const type = api.types.forKind('v1', textAt(reference, 'kind'));
    const source = type && find(api, { type, namespace: release.metadata.namespace, name: textAt(reference, 'name') });
    const stored = at(source, 'data', textAt(reference, 'valuesKey') || 'values.yaml') ?? null;
    return [stored, unknownsOf(source)];
  });
  const forceAt = at(release.metadata, 'annotations', FORCE_AT) ?? null;
  const { spec, address = null } = chartSourceOf(api, release);
  return digest(goJson([release.spec ?? null, unknownsOf(release), forceAt, sources, spec, address]), 32);
}

/** It changes when the real values behind an object's unknown ones may have. */
function unknownsOf(object: KubeObject | undefined): string | null {
  const { annotations } = object?.metadata ?? {};
  return annotations?.[ASSUMED] ?? annotations?.[REDACTED_ANNOTATION] ?? null;
}
