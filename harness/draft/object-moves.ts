import { HELM_RELEASE, type Target } from '../../fakes/tool.ts';
import { textAt } from '../../fakes/values/paths.ts';
import { type Call, isClusterCommand } from '../attempt/calls/call.ts';
import { escapeRegExp, identity, targetName } from '../objects/reference.ts';
import { entriesMet, type Move } from './move.ts';
import { type Lack, type Materials, withObjectFor, withType } from './objects/supply.ts';
import type { TrialRun } from './trial-run.ts';

const CREATES = /^(create|apply|install|run|expose)\b/;
const NAME = /^(?!null$)[a-z\d][\w.:-]*$/i;

/** Supplies what the calls of a run asked for and did not find. */
export function objectMoves(run: TrialRun, materials: Materials): Move[] {
  const calls = run.attempt.calls.filter(
    ({ command, effect, stubbed }) => isClusterCommand(command) && effect !== 'none' && !stubbed,
  );
  const created = new Set(
    calls.filter(({ verb }) => CREATES.test(verb)).flatMap(({ targets }) => targets.map(targetName)),
  );
  const held = new Set([...materials.given, ...run.entries.map(({ object }) => object)].map(identity));

  function lacksOf(call: Call): Lack[] {
    const { verb, targets, selector, fieldSelector, accesses, args, stderr } = call;
    const [, namespace] = /namespaces "([^"]+)" not found/.exec(stderr) ?? [];
    if (CREATES.test(verb)) return namespace ? [{ type: 'namespaces', name: namespace, isNamespaced: false }] : [];
    if (verb.startsWith('auth') || args.some((arg) => /^(--for=)?delete$/.test(arg) && verb === 'wait')) return [];
    const isFound = ({ type, name }: Target) =>
      accesses.some(
        (access) =>
          (type === HELM_RELEASE || access.type === type) &&
          access.objects.some((object) =>
            name === undefined ? held.has(identity(object)) : type === HELM_RELEASE || object.metadata.name === name,
          ),
      );
    const isNamespaced = args.some((arg) => /^(-n|-A|--namespace|--all-namespaces)/.test(arg));
    return targets
      .filter((target) => !isFound(target) && !created.has(targetName(target)))
      .filter(({ type, name = 'any', namespace = 'any' }) => [type, name, namespace].every((text) => NAME.test(text)))
      .map((target) => ({ ...target, selector, fieldSelector, isNamespaced }));
  }

  const objects = calls.flatMap(lacksOf).map((lack): Move => ({
    stage: 'object',
    key: `supply ${targetName(lack)} ${lack.selector} ${lack.fieldSelector}`,
    apply: (entries) => withObjectFor(entries, lack, materials),
  }));
  const types = calls
    .flatMap((call) => typesAskedFor(call, materials.scriptText))
    .map(([type, isNamespaced]): Move => ({
      stage: 'object',
      key: `serve ${type}`,
      apply: (entries) => withType(entries, type, isNamespaced, materials),
    }));
  return [...objects, ...types];
}

/** The kind of a manifest that was refused, and the types of a group that the script both lists and names. */
function typesAskedFor({ verb, args, stderr, payload }: Call, scriptText: string): [string, boolean][] {
  const [, kind, group, version] = /no matches for kind "(\w+)" in version "([^"/]+)\/(\w+)"/.exec(stderr) ?? [];
  const isNamespaced =
    textAt(payload, 'metadata.namespace') !== '' || args.some((arg) => /^(-n|--namespace)/.test(arg));
  if (kind) return [[`${kind}.${version}.${group}`, isNamespaced]];
  if (verb !== 'api-resources') return [];
  const [, listed] = /--api-group[= ](\S+)/.exec(args.join(' ')) ?? [];
  const named = new RegExp(
    listed ? `\\b[a-z]+\\.${escapeRegExp(listed)}(?![\\w/])` : '(?<=get +)[a-z]+(\\.[a-z\\d-]+){2,}',
    'g',
  );
  return (scriptText.match(named) ?? []).map((type) => [type, true]);
}

/** A script may skip its work because something is there already. So try without each object that it only looked at. */
export function removalMoves({ entries, attempt: { calls } }: TrialRun): Move[] {
  const written = entriesMet(
    entries,
    calls.filter(({ effect }) => effect === 'write'),
  );
  return entriesMet(entries, calls)
    .filter((entry) => !written.includes(entry))
    .map(({ object }) => ({
      stage: 'guess',
      key: `remove ${identity(object)}`,
      apply: (all) => all.filter((entry) => identity(entry.object) !== identity(object)),
    }));
}
