import { typeName } from '../../../../fakes/cluster/api.ts';
import { namesOf } from '../../../../fakes/cluster/types/crd.ts';
import { HELM_RELEASE_CRD } from '../../../../fakes/cluster/types/implied.ts';
import { crdsOf, isCrd, isOfType } from '../../../../fakes/cluster/types/seed.ts';
import { distinct } from '../../../../fakes/values/groups.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import { linesNaming } from '../../../expect/told-lines.ts';
import { escapeRegExp, groupOf } from '../../../objects/reference.ts';
import { isCustomResource, withObjects, withoutObjects } from '../../../state/edit.ts';
import type { CleanRun } from '../clean-run/clean-run.ts';
import { finished } from '../experiments/allowed-ends.ts';
import { HELD_BACK, type Probe, type Verdict } from '../experiments/experiment.ts';
import { ownLines, saysMissing } from '../experiments/routine-lines.ts';
import { grantsRights } from '../sample/relatives.ts';

interface Removal {
  what: string;
  how: string;
  /** The name of the type, for calls that ask for it and find nothing. */
  type?: string;
  /** The words by which a script may name what is missing, beside the names of the objects. */
  words: string[];
  isRemoved: (object: KubeObject) => boolean;
  example: KubeObject | undefined;
  remove: (clean: CleanRun) => KubeObject[];
}

/** Removes all the objects of each kind that the script reads, and then each CRD. Namespaces and the stamp stay. */
export const empty: Probe = ({ clean }) =>
  [...kindRemovals(clean), ...crdRemovals(clean)].flatMap((removal) => {
    const { what, how, type, isRemoved, example } = removal;
    const call = clean.attempt.calls.find(
      ({ accesses, targets }) =>
        targets.some((target) => target.type === type) || accesses.some(({ objects }) => objects.some(isRemoved)),
    );
    const key = `${what} ${how}`;
    const run = (start: CleanRun) => judge(start, removal, key);
    return call ? [{ key, what, how, call, needs: example && [example], run }] : [];
  });

function kindRemovals(clean: CleanRun): Removal[] {
  const stays = (object: KubeObject, run: CleanRun) =>
    object.kind === 'Namespace' || isCrd(object) || run.isStampObject(object) || grantsRights(object, run.subject);
  const removable = (run: CleanRun) => run.state.filter((object) => !stays(object, run));
  return distinct(removable(clean), (object) => `${groupOf(object)}/${object.kind}`).map((example) => {
    const [{ kind }, group] = [example, groupOf(example)];
    const isRemoved = (object: KubeObject) => isOfType(object, { group, kind });
    const remove = (run: CleanRun) => withoutObjects(run.state, removable(run).filter(isRemoved));
    const how = group ? `objects (${group})` : 'objects';
    const { plural = kind, shortNames = [] } = clean.attempt.types.resolve(`${kind}.${group}`) ?? {};
    const words = [kind, plural, ...shortNames];
    return { what: `the cluster has no ${kind}`, how, words, isRemoved, example, remove };
  });
}

function crdRemovals({ state }: CleanRun): Removal[] {
  const { given, implied } = crdsOf(state);
  const crds = [...given, ...implied].filter(({ metadata }) => metadata.name !== HELM_RELEASE_CRD.metadata.name);
  return crds.map((crd) => {
    const [{ name }, names] = [crd.metadata, namesOf(crd)];
    const isRemoved = (object: KubeObject) =>
      isOfType(object, names) || (isCrd(object) && object.metadata.name === name);
    const remove = (run: CleanRun) => run.state.filter((object) => !isRemoved(object));
    const example = state.find(isRemoved);
    // An operator is often named like the first part of its group, as cert-manager is.
    const words = [names.kind, names.plural, names.group.split('.')[0] ?? ''];
    const [what, type] = [`the CRD ${name}`, typeName(names)];
    return { what, how: 'is not installed', type, words, isRemoved, example, remove };
  });
}

/** Adds a Namespace object for each namespace that existed only because the removed objects were in it. */
function withNamespaces(state: KubeObject[], clean: CleanRun): KubeObject[] {
  const used = new Set(state.map(({ metadata }) => metadata.namespace));
  const lost = clean.state.flatMap(({ metadata: { namespace: name } }) =>
    name === undefined || name === 'default' || used.has(name)
      ? []
      : [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }],
  );
  return withObjects(lost, state);
}

async function judge(clean: CleanRun, removal: Removal, cause: string): Promise<Verdict | undefined> {
  const state = withNamespaces(removal.remove(clean), clean);
  const attempt = await clean.runOn(state);
  if (clean.isFinished(attempt)) return undefined;
  const difference = clean.differenceOf(attempt.after);
  const found = { cause, attempt, difference, state, repro: [{ expect: finished(clean) }] };
  if (attempt.exit === 0) return { ...found, ...HELD_BACK };
  const failure = { ...found, severity: 'error', outcome: 'the script fails' } as const;
  if (clean.isStamped(attempt)) return failure;
  const lines = ownLines(attempt, clean);
  // To stop on a missing prerequisite is no bug, so all such stops are one warning.
  if (namesMissing(lines, removal, clean) || saysMissing(attempt, clean))
    return { ...found, cause: undefined, severity: 'warning', outcome: 'the script aborts, naming what is missing' };
  const namesRelease = state.some((object) => isCustomResource(object) && linesNaming(object, lines, state).length > 0);
  return namesRelease ? { ...found, severity: 'warning', outcome: 'the script aborts, naming a release' } : failure;
}

function namesMissing(lines: string[], { words, isRemoved }: Removal, { state }: CleanRun): boolean {
  const word = new RegExp(`\\b(${words.map(escapeRegExp).join('|')})\\b`, 'i');
  return (
    lines.some((line) => word.test(line)) ||
    state.some((object) => isRemoved(object) && linesNaming(object, lines, []).length > 0)
  );
}
