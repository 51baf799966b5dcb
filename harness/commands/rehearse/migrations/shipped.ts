import path from 'node:path';
import { InputError } from '../../../../fakes/values/errors.ts';
import type { KubeObject } from '../../../../fakes/values/json.ts';
import { git } from '../../../charts/git.ts';
import type { MigrationEdit, Setting } from '../../../checks/check.ts';
import { findStamp, stampOf } from '../../../objects/stamp.ts';
import { isEmptyChain, numberIn } from '../input/chain.ts';
import type { RehearsalPlan } from '../plan.ts';

/** git holds where such a file leads, and not its text. */
const LINK = '120000';

/** How the migrations differ from those at `--base`. `from` is where this cluster starts. */
export async function shippedOf({ chain, charts, upgrade }: RehearsalPlan, from: number): Promise<Setting['shipped']> {
  const revision = upgrade?.base ?? charts?.base;
  if (revision === undefined || 'command' in chain || isEmptyChain(chain)) return undefined;
  const listing = await git(chain.folder, ['ls-tree', '-z', '--end-of-options', revision]).catch((error: Error) => {
    // The revision may be one of the charts' repository only.
    if (!upgrade) throw new InputError(`--base ${revision}: git cannot read the migrations there (${error.message})`);
  });
  if (!listing) return undefined;
  const files = [...listing.matchAll(/(\d+) blob (\w+)\t([^\0]+)/g)];
  const blobs = new Map(files.map(([, mode, id, name = '']) => [numberIn(name), mode === LINK ? undefined : id]));
  const ids = (await git(chain.folder, ['hash-object', '--', ...chain.scripts.values()])).split('\n');
  const edits = [...chain.scripts].flatMap(([number, file], i): MigrationEdit[] => {
    const name = path.basename(file);
    if (!blobs.has(number)) return [{ number, name, change: 'added' }];
    return (blobs.get(number) ?? ids[i]) === ids[i] ? [] : [{ number, name, change: 'changed' }];
  });
  // Some cluster has run all that has shipped, even if this one has not.
  return { revision, edits, stamp: Math.max(from, ...[...blobs.keys()].map((number = -1) => number + 1)) };
}

/** A repository does not show the stamp of its cluster. That has run the migrations of `--base`, and no others. */
export async function firstUnshipped(fleet: KubeObject[], plan: RehearsalPlan): Promise<number | undefined> {
  const [{ chain, charts }, stamp] = [plan, stampOf(plan)];
  if (!charts?.base || 'command' in chain || isEmptyChain(chain) || (stamp && findStamp(fleet, stamp)))
    return undefined;
  const first = Math.min(...chain.scripts.keys());
  return (await shippedOf(plan, first))?.stamp ?? first;
}
