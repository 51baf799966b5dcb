import { stringifyJson } from '../../fakes/encoding/json.ts';
import { parseYaml } from '../../fakes/encoding/yaml-read.ts';
import { at, type Json, type KubeObject } from '../../fakes/values/json.ts';
import { objectsAt, textAt, valueAt } from '../../fakes/values/paths.ts';
import type { FindObject } from '../charts/repository.ts';
import { orElse } from '../system/or-else.ts';

/** Whether a fleet installs a Flux from before 2.8, whose helm-controller, from before 1.5, applies only client-side. */
export function hasClientSideFlux(objects: KubeObject[]): boolean {
  return objects.some((object) => {
    if (object.kind === 'Deployment' && object.metadata.name === 'helm-controller')
      return /:v(0|1\.[0-4])\./.test(textAt(objectsAt(object, 'spec.template.spec.containers')[0], 'image'));
    return /^v?2\.[0-7]\b/.test(textAt(instanceIn(object), 'distribution.version'));
  });
}

/** Whether the fleet's Flux fails on a variable with no value, as it does by default from 2.9, whose kustomize-controller is 1.9. */
export function isStrict(find: FindObject): boolean {
  const own = (kind: string, name: string) => find(kind, 'flux-system', name);
  const [container] = objectsAt(own('Deployment', 'kustomize-controller'), 'spec.template.spec.containers');
  const holder = own('FluxInstance', 'flux') ?? own('HelmRelease', 'flux-instance');
  const instance = holder && instanceIn(holder);
  const gate = /StrictPostBuildSubstitutions=(true|false)/.exec(
    stringifyJson([container ?? null, instance ?? null]),
  )?.[1];
  const minor =
    /:v1\.(\d+)/.exec(textAt(container, 'image')) ?? /^v?2\.(\d+|x)/.exec(textAt(instance, 'distribution.version'));
  return gate ? gate === 'true' : minor?.[1] === 'x' || Number(minor?.[1]) >= 9;
}

/** The spec of a FluxInstance, also as the values of its chart give it. */
function instanceIn(object: KubeObject): Json | undefined {
  if (object.kind === 'FluxInstance') return object.spec;
  const text = at(object, 'data', 'values.yaml');
  const isValues = typeof text === 'string' && text.includes('distribution:');
  return at(isValues ? orElse(() => parseYaml(text), null) : valueAt(object, 'spec.values'), 'instance');
}
