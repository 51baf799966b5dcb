import type { ActionOptions } from '../../helm/engine/action.ts';
import type { DeployOptions } from '../../helm/engine/revision.ts';
import type { KubeObject } from '../../values/json.ts';
import { numberAt, objectAt, textAt, valueAt } from '../../values/paths.ts';
import { FLUX_GROUP } from './helm-release.ts';

export type Operation = 'install' | 'upgrade';

const SERVER_SIDE: Record<string, ActionOptions['serverSide']> = {
  true: 'true',
  enabled: 'true',
  false: 'false',
  disabled: 'false',
};

/** What Flux tells helm for an install or an upgrade. `wasServerSide` is how the last revision was applied. */
export function deployOptions(release: KubeObject, operation: Operation, major: 3 | 4, wasServerSide: boolean) {
  const own = objectAt(release, `spec.${operation}`);
  const { name, namespace } = release.metadata;
  const asked =
    SERVER_SIDE[typeof own.serverSideApply === 'boolean' ? `${own.serverSideApply}` : textAt(own, 'serverSideApply')];
  const isServerSide = major === 4 && (asked ? asked === 'true' : operation === 'install' || wasServerSide);
  const origin = { [`${FLUX_GROUP}/name`]: name, [`${FLUX_GROUP}/namespace`]: namespace };
  return {
    serverSide: isServerSide ? 'true' : 'false',
    forceConflicts: isServerSide,
    forceReplace: own.force === true && !isServerSide,
    takeOwnership: own.disableTakeOwnership !== true,
    noHooks: own.disableHooks === true,
    skipSchemaValidation: own.disableSchemaValidation === true,
    maxHistory: numberAt(release, 'spec.maxHistory') ?? 5,
    crds:
      (['Skip', 'CreateReplace'] as const).find((policy) => policy === own.crds) ?? (own.skipCRDs ? 'Skip' : 'Create'),
    commonMetadata: {
      labels: { ...objectAt(release, 'spec.commonMetadata.labels'), ...origin },
      annotations: objectAt(release, 'spec.commonMetadata.annotations'),
    },
    createNamespace: own.createNamespace === true && textAt(release, 'spec.targetNamespace') !== '',
    replace: true,
    oldValues: own.preserveValues === true ? 'reuse' : 'reset',
  } satisfies Partial<DeployOptions> & { createNamespace: boolean; replace: boolean; oldValues: 'reuse' | 'reset' };
}

/** What Flux does about a revision that has failed, and whether it then tries again. */
export function remediationOf(release: KubeObject, operation: Operation) {
  const remediation = objectAt(release, `spec.${operation}.remediation`);
  if (valueAt(release, `spec.${operation}.strategy.name`) === 'RetryOnFailure') return { retries: true };
  const retries = (numberAt(remediation, 'retries') ?? 0) !== 0;
  const strategy = operation === 'install' || remediation.strategy === 'uninstall' ? 'uninstall' : 'rollback';
  return { retries, strategy: retries || remediation.remediateLastFailure === true ? strategy : undefined };
}
