import { selects } from '../../../fakes/cluster/label-selector.ts';
import { labelMatcher } from '../../../fakes/cluster/selectors.ts';
import { CONTROLLER_GROUPS, type ControllerGroup } from '../../../fakes/controllers/controller.ts';
import { isWorkload } from '../../../fakes/controllers/informer.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { finalizersOf } from '../../../fakes/values/object-metadata.ts';
import { valueAt } from '../../../fakes/values/paths.ts';
import { objectName } from '../../objects/reference.ts';
import type { Access } from '../cluster-call.ts';
import type { AttemptSpec } from '../spec.ts';
import { type Call, commandLine, isWrite } from './call.ts';

const UNSERVED = /the server doesn't have a resource type "([^"]+)"/;
const MOST_NOTES = 5;
const BUILT_IN_FINALIZER = /^(orphan|foregroundDeletion|kubernetes\.io\/.*)$/;
const RELEASING = '`{after: {verb: delete}, patch: {metadata: {finalizers: null}}}`';

/**
 * A note for each list of pods that is empty only because the state has a workload without its pods. A loop over that
 * list does nothing, and the script then passes without having done its work.
 */
export function missingPodNotes(calls: Call[], before: KubeObject[]): string[] {
  const notes = new Set<string>();
  const written = new Set<string>();
  const [workloads, pods] = [before.filter(wantsPods), before.filter(({ kind }) => kind === 'Pod')];
  for (const call of calls) {
    for (const access of call.accesses) {
      if (isWrite(access)) written.add(`${access.type}/${access.namespace}/${access.name}`);
      if (call.verb !== 'get' || call.exit !== 0 || !isEmptyPodList(access)) continue;
      // A workload that the script has scaled or deleted may rightly have no pods.
      const workload = workloads.find(
        (each) => wouldList(access, each) && !written.has(addressOf(each)) && !pods.some((pod) => isPodOf(each, pod)),
      );
      if (workload && notes.size < MOST_NOTES)
        notes.add(
          `${commandLine(call)} finds nothing, since the state has ${objectName(workload)} but none of its pods`,
        );
    }
  }
  return [...notes];
}

function isEmptyPodList({ action, type, objects, fieldSelector }: Access): boolean {
  return action === 'list' && type === 'pods' && objects.length === 0 && !fieldSelector;
}

function wantsPods(object: KubeObject): boolean {
  return isWorkload(object) && valueAt(object, 'spec.replicas') !== 0;
}

function isPodOf(workload: KubeObject, { metadata }: KubeObject): boolean {
  return (
    metadata.namespace === workload.metadata.namespace && selects(valueAt(workload, 'spec.selector'), metadata.labels)
  );
}

function wouldList({ namespace, selector = '' }: Access, workload: KubeObject): boolean {
  const labels = valueAt(workload, 'spec.template.metadata.labels') as Record<string, string> | undefined;
  return (!namespace || namespace === workload.metadata.namespace) && labelMatcher(selector)(labels ?? {});
}

function addressOf({ kind, metadata }: KubeObject): string {
  return `${kind.toLowerCase()}s.apps/${metadata.namespace}/${metadata.name}`;
}

/** What to do about a wait that nothing ended, given the controllers that ran. */
export function waitAdvice({ accesses }: Call, running: ControllerGroup[]): string {
  const seen = accesses.flatMap(({ objects }) => objects).filter(({ metadata }) => metadata.deletionTimestamp);
  const finalizers = [...new Set(seen.flatMap(finalizersOf))].filter((name) => !BUILT_IN_FINALIZER.test(name));
  const reaction =
    finalizers.length > 0
      ? `add a reaction that takes off the finalizer ${finalizers.join(', ')}: ${RELEASING}`
      : 'add a reaction';
  return running.length < CONTROLLER_GROUPS.length
    ? `set \`controllers: all\`, or ${reaction}`
    : `none of the \`controllers\` does it, so ${reaction}`;
}

/** A note for each wait that ran into its timeout. The script's own error does not say that nothing could end it. */
export function unmetWaitNotes(calls: Call[], running: ControllerGroup[], { stalled = [] }: AttemptSpec): string[] {
  const advice = (call: Call) =>
    stalled.length > 0 && running.length > 0 ? 'that is meant, if `stalled` names it' : waitAdvice(call, running);
  const notes = calls
    .filter(({ unmetWait, notModelled }) => unmetWait && !notModelled)
    .map((call) => `${commandLine(call)} waited for something that never happened (${advice(call)})`);
  return [...new Set(notes)].slice(0, MOST_NOTES);
}

/** A script may take "no such type" for "no objects", and then passes without having done its work. */
export function unservedReads(calls: Call[]): string[] {
  return calls
    .filter(({ effect, fault, stubbed }) => effect === 'read' && fault === undefined && !stubbed)
    .flatMap(unservedTypes)
    .map((type) => `it reads ${type}, which is not served: add an object of that type, or its CRD, to the state`);
}

/** The types that a call named and the server does not have, as the call spelled them. */
export function unservedTypes({ stderr, targets }: Call): string[] {
  const [, name] = UNSERVED.exec(stderr) ?? [];
  return targets.map(({ type }) => type).filter((type) => type.split('.')[0] === name);
}
