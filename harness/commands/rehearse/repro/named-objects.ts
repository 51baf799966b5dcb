import type { KubeObject } from '../../../../fakes/values/json.ts';
import { objectName } from '../../../objects/reference.ts';
import { isHelmRelease } from '../../../objects/releases.ts';
import type { Observation } from '../result/document.ts';

const WORD = /[\w./-]+/g;

/** Whether an object is the subject of a finding, or a step in its cause. A release is named `NAMESPACE/NAME` there. */
export function castOf(finding: Observation): (object: KubeObject) => boolean {
  const words = new Set(pathsIn(finding));
  return (object) =>
    words.has(objectName(object)) ||
    (isHelmRelease(object) && words.has(`${object.metadata.namespace}/${object.metadata.name}`));
}

/** The namespaces that a finding names, among other words. */
export function namesIn(finding: Observation): Set<string> {
  return new Set(pathsIn(finding).flatMap((word) => word.split('/').filter((part) => !/^[A-Z]/.test(part))));
}

/** Equal for findings that differ only in the names of their objects. */
export function causeKind(finding: Observation): string {
  const names = namesIn(finding);
  const blanked = storyOf(finding).replace(/[\w.-]+/g, (word) => (names.has(word) ? '' : word));
  return [finding.type, finding.migration, blanked].join('\n');
}

function storyOf({ cause, message }: Observation): string {
  return cause?.join(' <- ') ?? message;
}

function pathsIn(finding: Observation): string[] {
  const words = `${finding.objects[0]} ${storyOf(finding)}`.match(WORD) ?? [];
  return words.filter((word) => word.includes('/'));
}
