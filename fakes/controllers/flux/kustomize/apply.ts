import { type Address, type Api, find } from '../../../cluster/api.ts';
import { inheritUpdates } from '../../../cluster/ownership/migrate.ts';
import { ownersOf } from '../../../cluster/ownership/owners.ts';
import { ApiError, caught } from '../../../values/errors.ts';
import { type KubeObject, type Metadata } from '../../../values/json.ts';
import { isTerminating } from '../../../values/object-metadata.ts';
import { valueAt } from '../../../values/paths.ts';
import { firstLines } from '../../../values/text.ts';
import { type ControllerContext, nameOf } from '../../controller.ts';
import { Writer } from '../../writer.ts';
import type { Refusal } from '../helm-context.ts';
import { normalized, unknownFluxFields } from './fields.ts';
import { hasSetting, isLeftAlone, ownerLabels } from './kustomization.ts';
import type { ManifestOffer } from './manifests.ts';

const FIELD_MANAGER = 'kustomize-controller';
const DEFINITIONS = ['CustomResourceDefinition', 'Namespace', 'ClusterRole'];

/** The server refuses some objects of a stage, so none of that stage is applied. */
export class Refused extends Error {
  readonly refusals: Refusal[];

  constructor(failures: (Refusal & { message: string })[]) {
    super(
      firstLines(
        failures.map(({ message }) => message),
        3,
      ).join('; '),
    );
    this.refusals = failures.filter(({ live }) => live);
  }
}

/**
 * Applies a Kustomization's objects server-side: first definitions, then classes, then the rest. Each stage has a dry run
 * as a whole. Gives the objects with the namespaces that the server gives them.
 */
export function applyManifests(
  context: ControllerContext,
  kustomization: KubeObject,
  offer: ManifestOffer,
): KubeObject[] {
  const stageOf = ({ kind }: KubeObject) => (DEFINITIONS.includes(kind) ? 0 : kind.endsWith('Class') ? 1 : 2);
  return [0, 1, 2].flatMap((stage) => {
    const objects = offer.objects.filter((object) => stageOf(object) === stage);
    // A pod is refused until its account is there.
    return applyStage(
      context,
      kustomization,
      offer,
      objects.sort((a, b) => Number(a.kind === 'Pod') - Number(b.kind === 'Pod')),
    );
  });
}

function applyStage(
  context: ControllerContext,
  kustomization: KubeObject,
  offer: ManifestOffer,
  objects: KubeObject[],
) {
  const own = context.because({ kind: 'sync', action: 'apply', object: kustomization });
  const api = offer.through?.(own) ?? own;
  const failures: ConstructorParameters<typeof Refused>[0] = [];
  const [held, writes]: [KubeObject[], (() => void)[]] = [[], []];
  for (const wanted of objects) {
    offer.imply(wanted);
    const type = api.types.forKind(wanted.apiVersion, wanted.kind);
    const { name, namespace: given = offer.defaultNamespace } = wanted.metadata;
    const address = { type: type!, name, namespace: type?.namespaced === false ? undefined : given };
    const labels = { ...wanted.metadata.labels, ...ownerLabels(kustomization) } as Metadata['labels'];
    const sent = { ...wanted, metadata: { ...wanted.metadata, namespace: address.namespace, labels } };
    const live = type && (address.namespace || !type.namespaced) ? find(api, address) : undefined;
    held.push(sent);
    const isSkipped = [wanted, live].some(isLeftAlone) || (live && hasSetting(wanted, 'ssa', 'IfNotPresent'));
    if (isSkipped || offer.isApplied(wanted, live)) continue;
    const send = (dryRun: boolean) =>
      caught(ApiError, () => {
        if (!type) throw new ApiError('', `no matches for kind "${wanted.kind}" in version "${wanted.apiVersion}"`);
        if (type.namespaced && !given) throw new ApiError('', 'namespace not specified');
        // The old fleet may be for a later Flux, which has more fields.
        const had = live ? unknownFluxFields(type, live) : [];
        const unknown = !offer.isOldInstall && unknownFluxFields(type, wanted).find((path) => !had.includes(path));
        if (unknown) throw new ApiError('', `.${unknown}: field not declared in the schema of Flux 2.9`);
        if (live && !dryRun) takeOverFromKubectl(api, address, [live, wanted]);
        return api.patch(address, 'apply', normalized(type, sent), {
          fieldManager: FIELD_MANAGER,
          force: true,
          dryRun,
        });
      });
    const refuse = (error: ApiError) => {
      if (!offer.passesOver(wanted, error))
        failures.push({ address, sent, live, message: `${nameOf(sent)}: ${error.message}` });
    };
    const answer = send(true);
    if (!(answer instanceof ApiError))
      writes.push(() => {
        const written = send(false);
        if (written instanceof ApiError) refuse(written);
      });
    else {
      if (live && !isTerminating(live) && isReplaced(kustomization, [live, wanted], answer))
        new Writer(context).delete(live, { kind: 'sync', action: 'replace', object: kustomization });
      refuse(answer);
    }
  }
  for (const write of writes) if (failures.length === 0) write();
  if (failures.length > 0) throw new Refused(failures);
  return held;
}

/** With `force`, Flux takes any invalid change for one of an immutable field. It makes the object anew once that has gone. */
function isReplaced(kustomization: KubeObject, copies: KubeObject[], error: ApiError): boolean {
  const isForced =
    valueAt(kustomization, 'spec.force') === true || copies.some((each) => hasSetting(each, 'force', 'enabled'));
  return isForced && ['Invalid', 'Conflict'].includes(error.reason);
}

/** Flux becomes the owner of all that kubectl wrote, so the apply that follows removes whatever the manifests lack. */
function takeOverFromKubectl(api: Api, address: Address, [live, wanted]: [KubeObject, KubeObject]): void {
  if ([live, wanted].some((each) => hasSetting(each, 'ssa', 'merge'))) return;
  const names = ownersOf(live).flatMap(({ manager }) => (/^(kubectl|before-first-apply)/.test(manager) ? manager : []));
  inheritUpdates(api, address, live, names, FIELD_MANAGER, ['Update', 'Apply']);
}
