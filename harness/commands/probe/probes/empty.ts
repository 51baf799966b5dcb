import { typeName } from '../../../../fakes/cluster/api.ts';
import { namesOf } from '../../../../fakes/cluster/types/crd.ts';
import { HELM_RELEASE_CRD } from '../../../../fakes/cluster/types/implied.ts';
import { crdsOf, isCrd, isOfType } from '../../../../fakes/cluster/types/seed.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Call } from '../../../attempt/calls/call.ts';
import { groupOf } from '../../../objects/reference.ts';
import { linesNaming } from '../../../expect/named.ts';
import { distinct } from '../../../../fakes/values/groups.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { HELD_BACK, type Experiment, type Probe, type Verdict } from '../experiments/experiment.ts';
import { finished } from '../experiments/allowed-ends.ts';
import { isCustomResource, withObjects, withoutObjects } from '../../../state/edit.ts';

/** Removes all the objects of each kind that the script reads, and then each CRD. Namespaces and the stamp stay. */
export const empty: Probe = ({ clean }) => {
  const { state, attempt } = clean;
  const firstCall = (isAbout: (object: KubeObject) => boolean, type?: string) =>
    attempt.calls.find(
      ({ accesses, targets }) =>
        targets.some((target) => target.type === type) || accesses.some(({ objects }) => objects.some(isAbout)),
    );

  const kinds = distinct(
    state.filter((object) => isRemovable(object, clean)),
    (object) => `${groupOf(object)}/${object.kind}`,
  ).map((example) => {
    const isOfKind = (object: KubeObject) => isOfType(object, { group: groupOf(example), kind: example.kind });
    const remove = (run: CleanRun) =>
      withoutObjects(
        run.state,
        run.state.filter((object) => isOfKind(object) && isRemovable(object, run)),
      );
    const what = `the cluster has no ${example.kind}`;
    return removal(
      what,
      groupOf(example) ? `objects (${groupOf(example)})` : 'objects',
      firstCall(isOfKind),
      example,
      remove,
    );
  });

  const { given, implied } = crdsOf(state);
  const crds = [...given, ...implied]
    .filter(({ metadata }) => metadata.name !== HELM_RELEASE_CRD.metadata.name)
    .map((crd) => {
      const names = namesOf(crd);
      const isOfCrd = (object: KubeObject) =>
        isOfType(object, names) || (isCrd(object) && object.metadata.name === crd.metadata.name);
      const remove = (run: CleanRun) => run.state.filter((object) => !isOfCrd(object));
      return removal(
        `the CRD ${crd.metadata.name}`,
        'is not installed',
        firstCall(isOfCrd, typeName(names)),
        state.find(isOfCrd),
        remove,
      );
    });
  return [...kinds, ...crds].flat();
};

function isRemovable(object: KubeObject, clean: CleanRun): boolean {
  return object.kind !== 'Namespace' && !isCrd(object) && !clean.isStampObject(object);
}

/** The experiment that removes something. There is none if no call of the script touches it. */
function removal(
  what: string,
  how: string,
  call: Call | undefined,
  example: KubeObject | undefined,
  remove: (clean: CleanRun) => KubeObject[],
): Experiment[] {
  if (call === undefined) return [];
  const run = (clean: CleanRun) => judge(clean, withNamespaces(remove(clean), clean), `${what} ${how}`);
  return [{ key: `${what} ${how}`, what, how, call, needs: example && [example], run }];
}

/** Adds a Namespace object for each namespace that existed only because the removed objects were in it. */
function withNamespaces(state: KubeObject[], clean: CleanRun): KubeObject[] {
  const used = new Set(state.map(({ metadata }) => metadata.namespace));
  const lost = clean.state.flatMap(({ metadata: { namespace: name } }) =>
    name === undefined || used.has(name) ? [] : [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }],
  );
  return withObjects(lost, state);
}

async function judge(clean: CleanRun, state: KubeObject[], cause: string): Promise<Verdict | undefined> {
  const attempt = await clean.runOn(state);
  if (clean.isFinished(attempt)) return undefined;
  const difference = clean.differenceOf(attempt.after);
  const found = { cause, attempt, difference, repro: { state, attempts: [{ expect: finished(clean) }] } };
  if (attempt.exit === 0) return { ...found, ...HELD_BACK };
  const newLines = clean.newLines(attempt);
  const namesRelease = state.some(
    (object) => isCustomResource(object) && linesNaming(object, newLines, state).length > 0,
  );
  return namesRelease && !clean.isStamped(attempt)
    ? { ...found, severity: 'warning', outcome: 'the script aborts, naming a release' }
    : { ...found, severity: 'error', outcome: 'the script fails' };
}
