import type { KubeObject } from '../../../../fakes/values/json.ts';
import { objectName } from '../../../objects/reference.ts';
import { isHelmRelease } from '../../../../fakes/controllers/flux/helm-release.ts';
import type { Observation } from '../result/document.ts';

const WORD = /[\w./-]+/g;

/** Whether an object is the subject of a finding, or a step in its cause. A release is named `NAMESPACE/NAME` there. */
export function namedBy(finding: Observation): (object: KubeObject) => boolean {
  const words = new Set(pathsIn(finding));
  return (object) =>
    words.has(objectName(object)) ||
    (isHelmRelease(object) && words.has(`${object.metadata.namespace}/${object.metadata.name}`));
}

/** The namespaces and names in the `Kind/NAMESPACE/NAME` and `NAMESPACE/NAME` words of a finding. */
export function namePartsIn(finding: Observation): Set<string> {
  return new Set(pathsIn(finding).flatMap((word) => word.split('/').filter((part) => !/^[A-Z]/.test(part))));
}

/** Equal for findings that differ only in the names of their objects. */
export function causeKind(finding: Observation): string {
  const names = namePartsIn(finding);
  const blanked = causeText(finding).replace(/[\w.-]+/g, (word) => (names.has(word) ? '' : word));
  return [finding.type, finding.migration, blanked].join('\n');
}

function causeText({ cause, message }: Observation): string {
  return cause?.join(' <- ') ?? message;
}

function pathsIn(finding: Observation): string[] {
  const words = `${finding.objects[0]} ${causeText(finding)}`.match(WORD) ?? [];
  return words.filter((word) => word.includes('/'));
}
