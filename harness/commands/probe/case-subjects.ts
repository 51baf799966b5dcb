import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import { equal, type Json } from '../../../fakes/values/json.ts';
import type { Attempt } from '../../attempt/attempt.ts';
import type { Backend } from '../../attempt/backend.ts';
import type { Reaction } from '../../attempt/spec.ts';
import { type TrialSpec, withTrial } from '../../attempt/trial.ts';
import { type Case, withDefaults } from '../../case/case.ts';
import type { CaseSpec } from '../../case/schema/case.ts';
import { maskOfCases } from '../../case/secrets.ts';
import { isScriptStep, type ScriptStep, startOf, stepsOf } from '../../case/steps.ts';
import { withoutUndefined } from '../../case/surroundings.ts';
import { sparingFiles } from '../../edits/shell/copy.ts';
import { runStep } from '../../expect/run-steps.ts';
import type { SecretMask } from '../../state/secrets/secret-mask.ts';
import { inParallel } from '../../system/jobs.ts';
import { shownPath } from '../../system/read-file.ts';
import { warn } from '../../system/warn.ts';
import type { Acceptance, Subject } from './clean-run/subject.ts';
import { onDraft } from './drafted.ts';
import { CLEAN } from './probes/shell-errors.ts';
import { isProbeName, PROBES } from './probes/table.ts';

/** The keys of `script` that name a file in which the script is embedded. */
const EMBEDDING_KEYS = ['manifest', 'chart', 'containerfile', 'dockerfile'];

export async function subjectsOf(cases: Case[], jobs: number, backend: Backend): Promise<Subject[]> {
  const mask = maskOfCases(cases);
  return (await inParallel(cases, jobs, (each) => subjectsIn(each, backend, mask))).flat();
}

/** One subject for each script that a case runs, with the state as it is when that script first runs. */
async function subjectsIn(testCase: Case, backend: Backend, mask: SecretMask): Promise<Subject[]> {
  const { stamp, spec } = testCase;
  const steps = await stepsOf(testCase);
  const subjects: Subject[] = [];
  for (const [index, step] of steps.entries()) {
    if (!isScriptStep(step)) {
      warn('only scripts are probed, so what an upgrade loses or fails is not checked');
      continue;
    }
    const earlier = steps.slice(0, index);
    const own = spec.attempts?.[index];
    // An inline script in an attempt before the last is set-up, and is not probed.
    const isSetup = typeof own?.script === 'object' && 'inline' in own.script && index < steps.length - 1;
    if (isSetup || earlier.filter(isScriptStep).some((other) => equal(invocation(other), invocation(step)))) continue;
    const origin = `${testCase.locate([])} (${testCase.name})`;
    const subject: Subject = {
      ...(await trialAfter(testCase, index, backend)),
      script: scriptName(step, testCase.locate(own?.script ? ['attempts', index, 'script'] : ['script'])),
      sourceFrom: (folder) => rebased(withDefaults<Partial<Case['spec']>>(spec, own ?? {}), testCase.folder, folder),
      origin,
      read: testCase.read,
      spec: { ...step.spec, faults: undefined, reactions: step.spec.reactions?.map(forProbing) },
      stamp,
      attention: spec.attention,
      warningPattern: spec.warningPattern,
      accept: acceptancesOf(testCase),
      mayFail: (step.expect?.exit ?? 0) !== 0,
      backend,
      mask,
    };
    // A case with no file was made for a Job, whose code may be a stranger's.
    if (testCase.file === undefined) {
      subject.script = testCase.name;
      subject.spec.confined = { shared: {}, deadline: Infinity };
    }
    const isJob = typeof spec.script === 'object' && ('manifest' in spec.script || 'chart' in spec.script);
    if (!isJob || spec.attempts || spec.fleet || 'state' in withoutUndefined(spec)) subjects.push(subject);
    else {
      // The roles of a chart do not name the types that a draft makes up.
      subject.spec.serviceAccount = spec.serviceAccount ?? 'none';
      subjects.push(await onDraft(subject, spec));
    }
  }
  return subjects;
}

function acceptancesOf({ spec, locate }: Case): Acceptance[] {
  return (spec.accept ?? []).flatMap((entry, i) => {
    if (!('probe' in entry)) return [];
    const { probe, ...rest } = entry;
    const where = locate(['accept', i]);
    if (!isProbeName(probe) && probe !== CLEAN) {
      throw new InputError(`${where}: there is no probe "${probe}"; the probes are ${Object.keys(PROBES).join(', ')}`);
    }
    return { ...rest, probe, where, id: `${where}#${i}` };
  });
}

/**
 * Reactions become optional, because a probe may stop the script before the call that triggers one. A reaction that
 * names no object fires every time, or else it would change only the first of a probe's clones.
 */
export function forProbing(reaction: Reaction): Reaction {
  const isForAnyObject = [reaction.object, reaction.create, reaction.nth].every((key) => key === undefined);
  return { ...reaction, optional: true, ...(isForAnyObject && { always: true }) };
}

function invocation({ spec: { script, args, env } }: ScriptStep): Json {
  return { script, args, env };
}

async function trialAfter(testCase: Case, count: number, backend: Backend): Promise<TrialSpec> {
  const { trial: start, upgrade } = await startOf(testCase);
  if (count === 0) return start;
  return sparingFiles(testCase, (safe) =>
    withTrial(backend, start, async (trial) => {
      const attempts: Attempt[] = [];
      const steps = (await stepsOf(safe)).slice(0, count);
      for (const [index, step] of steps.entries())
        attempts.push(await runStep(step, { trial, upgrade }, attempts, steps.slice(index + 1)));
      const { whole, files, endedAt } = attempts.at(-1)!;
      const startAt = Math.ceil(endedAt / 1000) * 1000;
      return { ...start, state: whole.after, startAt, files: start.files && Object.fromEntries(files) };
    }),
  );
}

function scriptName({ spec: { script }, embedded }: ScriptStep, written: string): string {
  if ('path' in script) return shownPath(script.path);
  if (embedded) return `the script at ${shownPath(embedded.file)}:${embedded.line}`;
  return 'command' in script ? script.command.join(' ') : `the script at ${written}`;
}

function rebased({ script, env }: Partial<Case['spec']>, from: string, to: string): Pick<CaseSpec, 'script' | 'env'> {
  const [key, file] = Object.entries(script ?? {}).find(([name]) => EMBEDDING_KEYS.includes(name)) ?? [];
  if (key === undefined || typeof script !== 'object') return {};
  return { script: { ...script, [key]: path.relative(to, path.resolve(from, String(file))) || '.' }, env };
}
