import { InputError } from '../../fakes/values/errors.ts';
import { mapValues } from '../../fakes/values/groups.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import type { TrialSpec } from '../attempt/trial.ts';
import type { UpgradeSpec } from '../upgrade/schedules.ts';
import type { Upgrade } from '../upgrade/upgrade.ts';
import { isInPod, viewOf } from './case-paths.ts';
import { attemptsOf, type Case, hasUpgrade } from './case.ts';
import type { Expectation } from './schema/expect.ts';
import type { Embedded, FoundScript, ScriptContext, ScriptSource } from './schema/script.ts';
import { attemptKeysOf, isInVolume } from './surroundings.ts';

/** One attempt of a case, ready to run. */
export type Step = ScriptStep | { upgrade: UpgradeSpec; expect?: Expectation };

export interface ScriptStep {
  spec: AttemptSpec;
  expect?: Expectation;
  embedded?: Embedded;
}

export function isScriptStep(step: Step): step is ScriptStep {
  return 'spec' in step;
}

/** Where a case's attempts start. If one of them is the upgrade, the old charts are installed by then. */
export async function startOf(testCase: Case): Promise<{ trial: TrialSpec; upgrade?: Upgrade }> {
  const trial = trialOf(testCase);
  if (hasUpgrade(testCase.spec)) return (await import('./upgrade.ts')).withOldCharts(testCase, trial);
  return { trial: testCase.spec.fleet ? await (await import('./upgrade.ts')).withFleet(testCase, trial) : trial };
}

function trialOf({ spec, state, control }: Case): TrialSpec {
  const usesVolume = [spec, ...(spec.attempts ?? [])].some(
    ({ expect, script, args, env, cwd, stubs }) =>
      [expect, ...(expect?.anyOf ?? [])].some((outcome) => outcome?.files) ||
      /\$\{?SEATRIAL_FILES\b/.test(JSON.stringify([script, args, env, cwd, stubs, spec.mounts])),
  );
  const files = spec.files ?? (usesVolume ? {} : undefined);
  return { state, control, files, startAt: spec.clock ? Date.parse(spec.clock) : undefined };
}

export async function stepsOf(testCase: Case): Promise<Step[]> {
  const { spec, state, locate } = testCase;
  const view = viewOf(testCase);
  const local = (file: string) => (isInPod(file, testCase) ? file : view.file(file));
  const program = (name?: string) => (name?.includes('/') ? local(name) : name);
  const steps = attemptsOf(spec).map(async (keys): Promise<Step> => {
    const { faults, namespace, helmVersion, mounts } = keys;
    const shared = {
      ...attemptKeysOf(keys),
      shell: program(keys.shell),
      jq: program(keys.jq),
      mounts: mounts && mapValues(mounts, (source) => (isInVolume(source) ? source : view.file(source))),
    };
    if (keys.upgrade) return { upgrade: shared, expect: keys.expect };
    if (keys.script === undefined) throw new InputError(`${locate([])}: script is missing`);
    const context = { view: { ...view, file: local }, state, env: keys.env ?? {}, namespace, helmVersion };
    const found = await resolveScript(keys.script, {
      ...context,
      mounts,
      entrypoints: keys.entrypoints,
      server: testCase.control.server,
    });
    const attemptSpec: AttemptSpec = {
      ...shared,
      faults,
      namespace: namespace ?? found.namespace,
      serviceAccount: keys.serviceAccount ?? found.serviceAccount,
      roles: found.roles ? [...(keys.roles ?? []), ...found.roles] : keys.roles,
      script: found.script,
      args: keys.args ?? [],
      env: { ...found.env, ...keys.env },
      cwd: keys.cwd && local(keys.cwd),
    };
    return { spec: testCase.view?.spec?.(attemptSpec) ?? attemptSpec, expect: keys.expect, embedded: found.embedded };
  });
  return Promise.all(steps);
}

async function resolveScript(source: ScriptSource, around: ScriptContext): Promise<FoundScript> {
  const { view } = around;
  if (typeof source === 'string') return { script: { path: view.file(source) } };
  if ('inline' in source) return { script: { inline: view.embedded(source.inline) } };
  if ('command' in source) return { script: source };
  if ('manifest' in source) return (await import('./embedded/manifest.ts')).fromManifest(source, around);
  if ('chart' in source) return (await import('./embedded/chart.ts')).fromChart(source, around);
  const file = view.file('dockerfile' in source ? source.dockerfile : source.containerfile);
  return (await import('./embedded/containerfile.ts')).fromContainerfile(file, source, around);
}
