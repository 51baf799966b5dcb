import { isHelmRelease } from '../../../fakes/controllers/flux/helm-release.ts';
import { HELM_RELEASE, type Target } from '../../../fakes/tool.ts';
import { distinct, groupBy } from '../../../fakes/values/groups.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import { objectAt, textAt, valueAt } from '../../../fakes/values/paths.ts';
import { counted, firstLines } from '../../../fakes/values/text.ts';
import { hasUnknowns, isAssumed } from '../../../fakes/values/unknown.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import { type Call, commandLine, isClusterCommand } from '../../attempt/calls/call.ts';
import { unservedTypes } from '../../attempt/calls/gaps.ts';
import { identity } from '../../objects/reference.ts';
import { COMPLETE_THE_STATE, type KnownTypes } from '../../state/known-types.ts';
import {
  GIVE_THE_VALUE,
  hasStandIns,
  isReadableRelease,
  namesKey,
  redactedKeys,
} from '../../state/secrets/stand-ins.ts';
import { cached } from '../../system/cached.ts';
import { doubtCheck, type Reason, type Setting } from '../check.ts';

/** An expression of JSONPath or of a custom column that cannot reach a secret value. */
const HARMLESS = /^(range )?\.?(items\[[*\d]*\])?(\.?(metadata\.(name|namespace|labels\S*)|type))?$|^end$|^".*"$/;

/** A call whose real answer the snapshot cannot give. */
export interface BlindSpot {
  call: Call;
  /** What the snapshot lacks. */
  reason: string;
  objects: KubeObject[];
  /** Absent if it only created an object, which is wrong only if the real cluster has one of that name. */
  mend?: string;
}

const GIVE_ITS_OBJECTS = 'give its objects in `state`, or answer the call with a stub';
const SPOTS = new WeakMap<Attempt, BlindSpot[]>();

const REASONS: Reason[] = [
  [
    'A script uses a type that the snapshot lacks. helm needs Secrets.',
    'Use `snapshot --upgrade`, or say `complete: true` of a hand-written state.',
  ],
  ['A script reads a redacted value.', 'Use `snapshot --show-secrets`.'],
  ['A script reads a value that the repository does not show.', 'Give its Secret or ConfigMap in `state`.'],
  ['A script asks for a type of an aggregated API server.', 'Give its objects in `state`, or add a stub.'],
  ['A script waits for something that no controller does.', 'Add a reaction.'],
];

/** One finding for each reason, with the first call as its example. */
export const blindSpots = doubtCheck('blind-spots', REASONS, ({ attempts, earlier }, setting) => {
  for (const attempt of earlier) blindSpotsOf(attempt, setting);
  return attempts.flatMap((attempt) =>
    groupBy(blindSpotsOf(attempt, setting), ({ reason }) => reason).map((group) => {
      const [{ call, reason, mend }] = group;
      const others = new Set(group.map((spot) => spot.call)).size - 1;
      return {
        ...(mend === undefined ? { type: 'note' as const } : { mend }),
        message: `${reason}: ${commandLine(call)}`,
        details: others > 0 ? [`and ${counted(others, 'more call')}`] : [],
        objects: distinct(
          group.flatMap(({ objects }) => objects),
          identity,
        ),
        attempt,
      };
    }),
  );
});

/** Goes through an attempt's calls in order, once, and adds what they created to `knownTypes`. */
export function blindSpotsOf(attempt: Attempt, { knownTypes, scriptsMention }: Setting): BlindSpot[] {
  return cached(SPOTS, attempt, () =>
    [attempt, ...attempt.hookRuns]
      .flatMap(({ calls }) => calls)
      .filter(({ command, effect, verb }) => isClusterCommand(command) && effect !== 'none' && !verb.startsWith('auth'))
      .filter(({ stubbed }) => !stubbed)
      .flatMap((call) => [
        ...creations(call, knownTypes),
        ...unknownTypes(call, knownTypes),
        ...redactedReads(call, attempt.calls.includes(call) ? scriptsMention : () => !namesFields(call)),
        ...aggregatedTypes(call, attempt),
        // A hook that gives up a wait is counted as not run.
        ...(call.unmetWait && attempt.calls.includes(call) ? unmetWaits(call) : []),
      ]),
  );
}

function creations(call: Call, knownTypes: KnownTypes): BlindSpot[] {
  if (call.command !== 'helm' && call.verb !== 'create' && call.verb !== 'apply') return [];
  const spots: BlindSpot[] = [];
  for (const { action, type, objects } of call.accesses) {
    for (const object of action === 'write' ? objects : []) {
      const target = { type, namespace: object.metadata.namespace, name: object.metadata.name };
      if (knownTypes.knows(target)) continue;
      knownTypes.wrote(target);
      const reason = `the snapshot lacks ${type}, so what this creates may exist already`;
      spots.push({ call, reason, objects: [object] });
    }
  }
  return spots;
}

function unknownTypes(call: Call, knownTypes: KnownTypes): BlindSpot[] {
  const isCreation = call.verb === 'create' || call.verb === 'apply';
  const asked: Target[] = [
    // A server dry run makes no access, and a generated name is not among the targets.
    ...(isCreation && call.exit === 0 ? [] : call.targets).filter(({ type }) => type !== HELM_RELEASE),
    // kubectl looks a namespace up only to word its NotFound.
    ...call.accesses.filter(
      ({ type, action, objects }) => type !== 'namespaces' && (action !== 'write' || !objects[0]),
    ),
    ...(isCreation && /namespaces "[^"]+" not found/.test(call.stderr) ? [{ type: 'namespaces' }] : []),
  ];
  const types = new Set(asked.filter((target) => !knownTypes.knows(target)).map(({ type }) => type));
  if (/^api-(resources|versions)$/.test(call.verb)) {
    const group = /--api-group[= ](\S+)/.exec(call.args.join(' '))?.[1];
    const lacking = knownTypes.lackingForDiscovery(group);
    if (lacking.length > 0) types.add(firstLines(lacking, 5).join(', '));
  }
  return [...types].map((type) => ({
    call,
    reason: `the snapshot lacks ${type}${call.command === 'helm' && type === 'secrets' ? ', where helm keeps releases' : ''}`,
    objects: [],
    mend: COMPLETE_THE_STATE,
  }));
}

function redactedReads(call: Call, scriptsMention: Setting['scriptsMention'] = () => true): BlindSpot[] {
  const read = call.accesses.flatMap(({ action, objects }) => (action === 'get' || action === 'list' ? objects : []));
  // These verbs print no value of a release, and write none to its objects.
  const needsOutline = call.command === 'helm' && ['list', 'uninstall'].includes(call.verb);
  // Most migrations read every HelmRelease whole, and use only the values that they name.
  const isUsed = (object: KubeObject) =>
    !isHelmRelease(object) || redactedKeys(object.spec ?? null).some(scriptsMention);
  const objects = read.filter(
    (each) => hasStandIns(each) && !hasUnknowns(each) && isUsed(each) && !(needsOutline && isReadableRelease(each)),
  );
  const reason = 'the snapshot was taken without --show-secrets, and this reads redacted values';
  const isNamed = (key: string) => scriptsMention(key) || call.args.some((arg) => namesKey(arg, key));
  // A script that only copies an unknown value does the same with the real one.
  const unknown = read.filter((each) => hasUnknowns(each) && wordsToRead(each).some(isNamed));
  return [
    { call, reason, objects, mend: 'take the snapshot with --show-secrets' },
    { call, reason: 'this reads values that the repository does not show', objects: unknown, mend: GIVE_THE_VALUE },
  ].filter((spot) => spot.objects.length > 0 && usesValues(call));
}

/** A script that reads an object's unknown values has one of these words. */
function wordsToRead(object: KubeObject): string[] {
  if (object.kind !== 'Secret') return redactedKeys(object);
  return isAssumed(object) ? ['data'] : ['base64', 'base64d', ...Object.keys(objectAt(object, 'data'))];
}

/** A hook's script is not at hand, so it may use any field, unless its call asks only for some. */
function namesFields({ args }: Call): boolean {
  return args.some((arg) => /(jsonpath|custom-columns)=/.test(arg) && !/(\.|\.spec|\*\])(\}|,|$)/.test(arg));
}

/** No CRD defines the types of an aggregated API server, so a complete state lacks them although the cluster has them. */
function aggregatedTypes(call: Call, { whole }: Attempt): BlindSpot[] {
  return unservedTypes(call).flatMap((type) => {
    const serves = (each: KubeObject) =>
      each.kind === 'APIService' && valueAt(each, 'spec.service') && type.endsWith(`.${textAt(each, 'spec.group')}`);
    const [reason, mend] = [`${type} comes from an API server that does not run here`, GIVE_ITS_OBJECTS];
    return whole.before.some(serves) ? [{ call, reason, objects: [], mend }] : [];
  });
}

function unmetWaits(call: Call): BlindSpot[] {
  const reason = 'this waits for something that none of the `controllers` does, and no reaction';
  return [{ call, reason, objects: [], mend: 'add a reaction that does what the operator would' }];
}

/** Labelling, deleting or listing by name gives the same result whatever the values are. */
function usesValues({ command, verb, args, payload }: Call): boolean {
  if (command === 'helm' || verb === 'wait' || (verb === 'patch' && Array.isArray(payload))) return true;
  if (args.some((arg) => /^--(raw|template|sort-by)\b/.test(arg))) return true;
  const output = args.flatMap((arg, i) => {
    const [flag, attached] = /^(?:-[A-Z]*o|--output)=?(.*)$/s.exec(arg) ?? [];
    return flag ? [attached || (args[i + 1] ?? '')] : [];
  });
  return output.some((format) => {
    const [, name = '', template = ''] = /^([^=]*)=?(.*)$/s.exec(format) ?? [];
    if (name === 'jsonpath')
      return [...template.matchAll(/\{([^}]*)\}/g)].some(([, part = '']) => !HARMLESS.test(part));
    if (name === 'custom-columns') return template.split(',').some((part) => !HARMLESS.test(part.replace(/^.*?:/, '')));
    return name !== 'name' && name !== 'wide';
  });
}
