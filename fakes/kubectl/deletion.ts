import { find, PROPAGATIONS, type Address, type DeleteOptions } from '../cluster/api.ts';
import { parseBool } from '../flags.ts';
import type { World } from '../tool.ts';
import { Failure, fromSource } from './failure.ts';
import { DRY_RUN_SUFFIX, kindOf } from './output.ts';
import type { Located } from './query.ts';
import type { Call } from './verb.ts';
import { visit } from './visit.ts';

/** The flags that `delete` shares with `apply --force` and `replace --force`. */
export const DELETING = '--cascade[=background] --force --grace-period=int --timeout=duration --wait';

export function propagationOf({ flags }: Call): DeleteOptions['propagation'] {
  const value = flags.string('cascade', 'background');
  const isOn = parseBool(value);
  if (isOn !== undefined) return isOn ? 'Background' : 'Orphan';
  const propagation = PROPAGATIONS.find((name) => name.toLowerCase() === value);
  if (propagation) return propagation;
  throw new Failure(`invalid cascade value (${value}). Must be "background", "foreground", or "orphan"`);
}

export function warnOfCascade(call: Call, world: World): void {
  const value = call.flags.string('cascade');
  if (parseBool(value) === undefined) return;
  const advice = `can be replaced with --cascade=${propagationOf(call)?.toLowerCase()}`;
  world.stderr(`warning: --cascade=${value} is deprecated (boolean value) and ${advice}.\n`);
}

interface Deletion {
  /** Negative for the object's own. */
  gracePeriod: number;
  ignoreNotFound: boolean;
  warnsOfScope: boolean;
  waits: boolean;
}

export async function deleteAll(call: Call, world: World, located: Located, deletion: Deletion): Promise<void> {
  const { gracePeriod, ignoreNotFound } = deletion;
  const options = deleteOptions(call, gracePeriod);
  const deleted: [Address, uid: string | undefined][] = [];
  let { warnsOfScope } = deletion;
  const count = await visit(call, world.api, located, { fetch: 'none', ignoreNotFound }, (found) => {
    const { name, namespace, object, source } = found;
    if (warnsOfScope && namespace === undefined) {
      world.stderr('Warning: deleting cluster-scoped resources, not scoped to the provided namespace\n');
      warnsOfScope = false;
    }
    if (call.dryRun !== 'client') {
      deleted.push([found, fromSource('deleting', source, () => world.api.delete(found, options)).metadata.uid]);
    }
    const done = `${gracePeriod === 0 ? 'force ' : ''}deleted${namespace ? ` from ${namespace} namespace` : ''}`;
    const isShort = call.flags.string('output') === 'name';
    world.stdout(`${kindOf(object)}${isShort ? `/${name}` : ` "${name}" ${done}${DRY_RUN_SUFFIX[call.dryRun]}`}\n`);
  });
  if (count === 0) world.stdout('No resources found\n');
  if (!deletion.waits || call.dryRun !== 'none') return;
  const deadline = world.clock.now() + (call.flags.duration('timeout') || Infinity);
  for (const [address, uid] of deleted) {
    if (!(await waitUntilGone(world, address, uid, deadline - world.clock.now()))) throw timedOut(address);
  }
}

export function deleteOptions(call: Call, gracePeriod: number): DeleteOptions {
  const gracePeriodSeconds = gracePeriod < 0 ? undefined : gracePeriod;
  return { dryRun: call.dryRun === 'server', propagation: propagationOf(call), gracePeriodSeconds };
}

/** An object of the same name that a controller has put in its place does not count. */
export async function waitUntilGone(world: World, address: Address, uid: string | undefined, timeoutMs: number) {
  const isGone = () => {
    const object = find(world.api, address);
    return !object || (uid !== undefined && object.metadata.uid !== uid);
  };
  return isGone() || world.clock.waitUntil(isGone, Math.max(timeoutMs, 0));
}

export function timedOut({ type, name }: Address): Failure {
  return new Failure(`timed out waiting for the condition on ${type.plural}/${name}`);
}
