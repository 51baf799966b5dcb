import fs from 'node:fs';
import path from 'node:path';
import { at, isObject, type KubeObject } from '../../../../fakes/values/json.ts';
import type { Attempt } from '../../../attempt/attempt.ts';
import { isWrite } from '../../../attempt/calls/call.ts';
import { type Finding, NOTE } from '../../../checks/check.ts';
import { findingOf } from '../../../checks/findings.ts';
import { failure, skippedWork } from '../../../checks/migrations.ts';
import { placesOf } from '../../../edits/reach/reach.ts';
import { scriptsOfSpec } from '../../../edits/reach/spec-scripts.ts';
import { findStamp, mentions, parseStamp, stampOf } from '../../../objects/stamp.ts';
import { namesKey } from '../../../state/secrets/stand-ins.ts';
import { cached } from '../../../system/cached.ts';
import { isFile } from '../../../system/files.ts';
import { type Chain, numberOf, scriptsOf, versionOf } from '../input/chain.ts';
import type { RehearsalPlan } from '../plan.ts';

const note = (message: string) => findingOf(NOTE, { message, objects: [] });
const doubt = (message: string, mend: string) => findingOf(skippedWork, { message, mend, objects: [] });

export function missingMigration(number: number): Finding {
  return findingOf(failure, { message: `migration ${number} is missing, so no cluster can get past it`, objects: [] });
}

/** A runner that steps over a migration also ends at the right stamp, so each has to show that it ran. */
export function skippedByRunner(from: number, to: number, attempts: Attempt[], plan: RehearsalPlan): Finding[] {
  const { runner, chain, spec } = plan;
  if (runner === undefined || 'command' in chain) return [];
  const stamp = stampOf(plan);
  const calls = attempts.flatMap((each) => each.calls);
  const written = calls.flatMap(({ accesses }) => accesses.filter(isWrite));
  const stamped = new Set(written.map(({ objects }) => stamp && numberOf(versionOf(findStamp(objects, stamp)))));

  const numbers = Array.from({ length: Math.min(to, chain.end + 1) - from }, (_, i) => from + i);
  const gap = numbers.find((number) => !chain.scripts.has(number));
  const skipped = numbers.slice(0, gap && gap - from).flatMap((number) => {
    const file = chain.scripts.get(number);
    if (file === undefined || stamped.has(number + 1)) return [];
    const scripts = scriptsOfSpec({ ...spec, script: { path: file } });
    const places = placesOf(scripts, { calls, stamp });
    const skips = (message: string) => findingOf(failure, { message, objects: [] });
    if (stamp && scripts.some(({ fileText }) => mentions(fileText, stamp.name)))
      return [skips(`the stamp never read ${number + 1}: migration ${number} did not run, or did not stamp`)];
    if (places.some(({ status }) => status === 'ran')) return [];
    if (places.length > 0 && places.every(({ status }) => status === 'unreached'))
      return [skips(`the runner skips migration ${number}: none of its calls was made`)];
    return [
      doubt(
        `nothing shows that the runner ran migration ${number}`,
        'let each migration set the stamp, and give --stamp',
      ),
    ];
  });
  return [...skipped, ...(gap === undefined ? [] : [missingMigration(gap)])];
}

/** The migrations that the user may believe were tried on a cluster that starts at `from`, but were not. */
export function untriedMigrations(chain: Chain, from: number, plan: RehearsalPlan): Finding[] {
  const { to = Infinity } = plan;
  const passedOver = chain.passedOver
    .filter(({ number }) => number >= from && number < to)
    .map(({ name, number, isFolder }) => {
      const message = `${name} was not run: a migration is a file with a name such as ${number} or ${number}-labels.sh`;
      return isFolder || chain.scripts.has(number) ? note(message) : doubt(message, 'rename it, or move it away');
    });
  return [...emptyRange(chain, from, plan), ...passedOver];
}

/** A cluster that is up to date has nothing to run, and that is its true answer. So has an upgrade of charts alone. */
function emptyRange({ end, scripts }: Chain, from: number, plan: RehearsalPlan): Finding[] {
  const { to = end } = plan;
  if (from < to) return [];
  const limit = plan.to === undefined ? `the last of these migrations, ${end - 1}` : `--to ${to}`;
  if (from > to) return [doubt(`the stamp reads ${from}, past ${limit}`, 'check the folder, the snapshot and --to')];
  const why = scripts.has(to) ? `--to ${to} stops before migration ${to}` : `the last one is ${end - 1}`;
  if (plan.from !== undefined && !plan.upgrade)
    return [doubt(`--from ${from} leaves no migration to run: ${why}`, 'give a lower --from')];
  return scripts.has(to) ? [note(why)] : [];
}

/** A misspelt `--attention` finds no entry, whatever the migrations record. */
export function unusedAttention(before: KubeObject[], after: KubeObject[], plan: RehearsalPlan): Finding[] {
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
  if (written.length === 0) return [note(message)];
  const text = `${message}, but they write ${written.join(', ')}`;
  return [plan.gates.includes('attention') ? doubt(text, 'correct --attention') : note(text)];
}

/** Gives the test of whether the scripts, the libraries that lie with them, or their variables name a key. */
export function mentionsIn(plan: RehearsalPlan): (word: string) => boolean {
  const known = new Map<string, boolean>();
  return (word) => cached(known, word, () => scriptTexts(plan).some((text) => namesKey(text, word)));
}

function scriptTexts({ chain, runner, spec }: RehearsalPlan): string[] {
  const beside =
    'folder' in chain
      ? fs.readdirSync(chain.folder, { recursive: true, encoding: 'utf8' }).map((name) => path.join(chain.folder, name))
      : [];
  const words = [...new Set([...scriptsOf(chain), ...beside, runner ?? '', ...Object.values(spec.env ?? {})])];
  return words.map((word) => (isFile(word) ? fs.readFileSync(word, 'utf8') : word));
}
