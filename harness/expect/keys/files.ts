import path from 'node:path';
import type { Expectation } from '../../case/schema/expect.ts';
import { matchesGlob } from '../../objects/reference.ts';
import { cannotFail, type Evidence, type Failure, mismatch } from '../failure.ts';
import { checkText } from '../values/text.ts';

export function checkFiles(expected: NonNullable<Expectation['files']>, { attempt, paths }: Evidence): Failure[] {
  return Object.entries(expected).flatMap(([name, check]) => {
    const glob = path.posix.normalize(name).replace(/\/$/, '');
    const found = paths?.filter((each) => matchesGlob(glob.replaceAll('**/', '*'), each));
    if (/^(\/|\.\.?(\/|$)|\$|~\/|$)/.test(glob))
      return [cannotFail([name], 'a file is named by its path inside $SEATRIAL_FILES')];
    if (found === undefined) return [cannotFail([name], 'the run had no $SEATRIAL_FILES: give it `files: {}`')];
    if (check === 'absent' && found.length === 0 && /\?|\[.*\]|\{.*\}/.test(glob))
      return [cannotFail([name], 'in the name of a file, only * stands for other text')];
    if (check === 'absent')
      return found.map((each) => mismatch([name], `the file ${each} is present`, check, 'present'));
    if (found.length === 0) return [mismatch([name], `the file ${name} is absent`, 'present', 'absent')];
    if (check === 'present') return [];
    const files = found.filter((each) => attempt.files.has(each));
    if (files.length === 0) return [mismatch([name], `${name} has no text`, 'a file', 'a folder or a broken link')];
    return files
      .flatMap((file) => checkText(check, attempt.files.get(file) ?? '', file))
      .map((failure) => ({ ...failure, path: [name] }));
  });
}
