import { InputError } from '../../../fakes/values/errors.ts';
import { dottedPath } from '../../../fakes/values/paths.ts';
import type { Case, Proof } from '../../case/case.ts';
import { readText } from '../../system/read-file.ts';
import type { Failure } from '../../expect/failure.ts';
import { newSyntaxError } from '../shell/syntax-error.ts';
import { isShell, Tree } from '../shell/syntax.ts';
import { type Edits, noEdits, withCopy } from '../shell/copy.ts';
import { editsOf } from './red-edits.ts';
import { type CaseRun, type CaseRunner, editResultOf } from './edit-result.ts';

/** What shells and jq say of an edit that breaks the script rather than changes it. */
const BROKEN = /^.*(: [Ss]yntax error|unexpected EOF while|: (command )?not found$|jq: error.* at <top-level>).*$/gm;

type ProofFailure = Omit<Failure, 'path'>;

/** Nothing if some row of the case turns red under the proof's edit; otherwise why the proof does not hold. */
export async function checkProof(proof: Proof, run: CaseRunner): Promise<Failure[]> {
  const doubts: ProofFailure[] = [];
  for (const row of proof.rows) {
    const doubt = await checkRow(proof, row, run).catch((error: unknown) => {
      if (error instanceof InputError) return { message: error.message };
      throw error;
    });
    if (doubt === undefined) return [];
    if (doubt !== 'green') doubts.push(doubt);
  }
  const subject = proof.rows.length > 1 ? `all ${proof.rows.length} rows stay` : 'the case stays';
  const [doubt = { message: `${subject} green under this edit` }] = doubts;
  return [{ ...doubt, path: ['red', proof.index], message: `red proof "${proof.spec.name}": ${doubt.message}` }];
}

async function checkRow({ spec }: Proof, row: Case, run: CaseRunner): Promise<ProofFailure | 'green' | undefined> {
  const edits = editsOf(spec, row);
  const edited = await withCopy(row, edits, run);
  const { kind, failures } = editResultOf(edited);
  if (kind === 'green') return kind;
  const actual = failures.map(describe).join('\n');
  if (kind === 'inconclusive') return { message: 'the edited case cannot be judged, which proves nothing', actual };

  // Only the edit may make the difference, and not the copying.
  const control = await withCopy(row, noEdits(), run);
  if (control.failures.length > 0) {
    const message = `"${row.name}" also fails on a copy with no edit, which proves nothing`;
    return { message, actual: control.failures.map(describe).join('\n') };
  }
  const breakage =
    breakageLines(edited).find(
      (line) => !breakageLines(control).map(withoutLocation).includes(withoutLocation(line)),
    ) ?? (await syntaxError(edits));
  if (breakage) return { message: 'the edit breaks the script, which proves nothing', actual: breakage };
  if (kind !== 'red' && spec.fails === undefined) {
    const message = 'the case fails, but by no expectation; if this is the failure you mean, quote it in `fails:`';
    return { message, actual };
  }
  const known = new Set(stderrOf(control));
  const reasons = [actual, ...stderrOf(edited).filter((line) => !known.has(line))].join('\n');
  const missing = (spec.fails ?? []).filter((phrase) => !reasons.includes(phrase));
  return missing.length > 0
    ? { message: 'the case fails for another reason', expected: missing.join('\n'), actual: reasons }
    : undefined;
}

/** A script may hide its stderr, and with it the complaint. */
async function syntaxError({ files, embedded }: Edits): Promise<string | undefined> {
  const scripts = [...files].flatMap(([file, text]) => (isShell(file, text) ? [[readText(file), text] as const] : []));
  const errors = [...scripts, ...embedded].map(([before, after]) => newSyntaxError(new Tree(before), after));
  return (await Promise.all(errors)).find(Boolean);
}

function describe({ path, message, expected, actual }: Failure): string {
  const sides = [expected && `expected: ${expected}`, actual && `actual: ${actual}`];
  return [[dottedPath(path), message].filter(Boolean).join(': '), ...sides].filter(Boolean).join('; ');
}

function stderrOf({ attempts }: CaseRun): string[] {
  return attempts.flatMap(({ stderr }) => stderr.split('\n').filter(Boolean));
}

function breakageLines({ attempts }: CaseRun): string[] {
  return attempts.flatMap(({ stdout, stderr }) => `${stdout}\n${stderr}`.match(BROKEN) ?? []);
}

/** A complaint without the path and line that it starts with. */
function withoutLocation(line: string): string {
  return line.replace(/^.*?\d+: /, '');
}
