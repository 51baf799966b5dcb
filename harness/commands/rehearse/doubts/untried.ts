import fs from 'node:fs';
import path from 'node:path';
import { isObject, at, type KubeObject } from '../../../../fakes/values/json.ts';
import { findStamp, mentions, parseStamp } from '../../../objects/stamp.ts';
import { isFile } from '../../../system/files.ts';
import { type Chain, scriptsOf } from '../input/chain.ts';
import type { RehearsalPlan } from '../plan.ts';
import type { FindingType } from '../result/verdict.ts';

type Doubt = [type: FindingType, message: string];

/** The migrations that the user may believe were tried on a cluster that starts at `from`, but were not. */
export function untriedMigrations(chain: Chain, from: number, plan: RehearsalPlan): Doubt[] {
  const { to = Infinity } = plan;
  const passedOver = chain.passedOver
    .filter(({ number }) => number >= from && number < to)
    .map(({ name, number, isFolder }): Doubt => {
      const type = isFolder || chain.scripts.has(number) ? 'note' : 'inconclusive';
      return [type, `${name} was not run: a migration is a file with a name such as ${number} or ${number}-labels.sh`];
    });
  return [...emptyRange(chain, from, plan), ...passedOver];
}

/** A cluster that is up to date has nothing to run, and that is its true answer. So has an upgrade of charts alone. */
function emptyRange({ end, scripts }: Chain, from: number, plan: RehearsalPlan): Doubt[] {
  const { to = end } = plan;
  if (from < to) return [];
  const limit = plan.to === undefined ? `the last of these migrations, ${end - 1}` : `--to ${to}`;
  if (from > to) return [['inconclusive', `the stamp reads ${from}, past ${limit}`]];
  const why = scripts.has(to) ? `--to ${to} stops before migration ${to}` : `the last one is ${end - 1}`;
  if (plan.from !== undefined && !plan.upgrade)
    return [['inconclusive', `--from ${from} leaves no migration to run: ${why}`]];
  return scripts.has(to) ? [['note', why]] : [];
}

/** A misspelt `--attention` finds no entry, whatever the migrations record. */
export function unusedAttention(before: KubeObject[], after: KubeObject[], plan: RehearsalPlan): Doubt[] {
  const { stamp, attention } = plan;
  if (stamp === undefined || attention === undefined) return [];
  const annotationsIn = (objects: KubeObject[]) => {
    const annotations = at(findStamp(objects, parseStamp(stamp)), 'metadata', 'annotations');
    return isObject(annotations) ? annotations : {};
  };
  const [old, now] = [annotationsIn(before), annotationsIn(after)];
  if (attention in old || attention in now) return [];
  if (scriptTexts(plan).some((text) => mentions(text, attention))) return [];
  const written = Object.keys(now).filter((key) => now[key] !== old[key] && !key.startsWith('kubectl.kubernetes.io/'));
  const message = `no migration names or writes the --attention annotation, ${attention}`;
  // A script may build the name from parts, so its absence alone proves nothing.
  if (written.length === 0) return [['note', message]];
  return [
    [plan.gates.includes('attention') ? 'inconclusive' : 'note', `${message}, but they write ${written.join(', ')}`],
  ];
}

/** The text of the scripts, of the libraries that lie with them, and of their variables. */
function scriptTexts({ chain, runner, spec }: RehearsalPlan): string[] {
  const beside =
    'folder' in chain
      ? fs.readdirSync(chain.folder, { recursive: true, encoding: 'utf8' }).map((name) => path.join(chain.folder, name))
      : [];
  const words = [...new Set([...scriptsOf(chain), ...beside, runner ?? '', ...Object.values(spec.env ?? {})])];
  return words.map((word) => (isFile(word) ? fs.readFileSync(word, 'utf8') : word));
}
