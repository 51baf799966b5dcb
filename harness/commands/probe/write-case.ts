import path from 'node:path';
import type { CaseSpec } from '../../case/schema.ts';
import { saveCase } from '../../repro/save-case.ts';
import { messageOf } from './report/document.ts';
import { evidenceOf } from './report/symptoms.ts';
import type { Found } from './results.ts';
import { shrink } from './shrink.ts';

/** Writes the smallest case that shows a finding, and resolves to its path. */
export async function writeRepro(folder: string, id: string, first: Found): Promise<string> {
  const { found, clean } = await shrink(first);
  const { task, verdict } = found;
  const { spec, sourceFrom, stamp, attention, warningPattern, files, startAt } = clean.subject;
  const { what, how } = task.experiment;
  const attempts = verdict.repro.attempts.map(({ reactions, ...rest }) => ({
    ...rest,
    // An attempt's reactions replace the case's.
    reactions: reactions && [...reactions, ...(spec.reactions ?? [])],
  }));
  const keys = {
    name: `${task.probe}: ${what} ${how}`,
    stamp: stamp && `configmap/${stamp.namespace}/${stamp.name}`,
    attention,
    warningPattern,
    files,
    clock: clean.attempt.calls.some(({ command }) => command === 'date')
      ? new Date(startAt ?? 0).toISOString()
      : undefined,
    ...(attempts.length > 1 ? { attempts } : { ...attempts[0], reactions: attempts[0]?.reactions ?? spec.reactions }),
  } as CaseSpec;
  const file = path.join(folder, verdict.severity === 'warning' ? 'warnings' : '', `${id}.case.yaml`);
  const comment = messageOf({
    triggers: [{ what, how, order: 0 }],
    outcome: verdict.outcome,
    evidence: evidenceOf(verdict),
  });
  saveCase(
    file,
    spec,
    { ...keys, ...sourceFrom?.(path.resolve(path.dirname(file))), state: verdict.repro.state },
    comment,
  );
  return file;
}
