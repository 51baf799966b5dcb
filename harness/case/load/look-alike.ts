import fs from 'node:fs';
import { isFile, isReadable } from '../../system/files.ts';

/** Larger files are states, which are not worth reading here. */
const MAX_BYTES = 1_000_000;

/** A file of tests is known by a name that is nearly right, or by its text if its name says nothing against that. */
const KINDS = [
  { ending: '.case.yaml', nearly: /\.cases?(\.(ya?ml|json))*$/i, possibly: /\.ya?ml$/i, text: /^\ufeff?cases:/m },
  { ending: '.bats', nearly: /\.bats$/i, possibly: /(\.(bat|sh|bash)|\/[^./]+)$/i, text: /^@test\s/m },
];

/** How a file's name would have to end for its tests to run, if it seems to hold tests. */
export function properEnding(file: string): string | undefined {
  const isSmall = () => isReadable(file) && fs.statSync(file).size < MAX_BYTES;
  return KINDS.find(
    ({ nearly, possibly, text }) =>
      (nearly.test(file) && isFile(file)) ||
      (possibly.test(file) && isFile(file) && isSmall() && text.test(fs.readFileSync(file, 'utf8'))),
  )?.ending;
}
