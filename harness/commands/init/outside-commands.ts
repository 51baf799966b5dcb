import path from 'node:path';
import { imageHas } from '../../attempt/process/image-tools.ts';
import { positionOf, type ShellScript } from '../../edits/shell/shell-script.ts';
import { wordsOf } from '../../edits/shell/syntax.ts';

const BUILT_IN =
  `. : alias bg break builtin caller cd command compgen continue declare dirs disown eval exec exit export fg getopts hash jobs
  kill let local mapfile popd pushd read readarray readonly return set shift shopt source time times trap type typeset ulimit
  umask unalias unset wait`.split(/\s+/);
/** Programs that get no stub: they only compute, and the script needs their real output. */
export const FILTERS =
  `bash jq helm oc yq gojq envsubst bc column diff gawk getopt hexdump join openssl rev tput uuidgen xxd bzip2 xz zstd unzip
  base32 iconv sha224sum sha384sum`.split(/\s+/);
/** Commands that run another command. The pattern matches their own arguments, which come before that command. */
const WRAPPERS = new Map(
  Object.entries({
    exec: /^-/,
    command: /^-p$/,
    env: /^-|=/,
    nohup: /^-/,
    timeout: /^[-\d$]|^[A-Z]+$/,
    xargs: /^[-\d{$]/,
  }),
);

export interface OutsideCommand {
  /** A name on PATH, or a full path. */
  name: string;
  /** `file:line` of its first call. */
  place: string;
}

/** The programs that may act outside the cluster: all that the scripts name, except the fakes, FILTERS and basic tools. */
export function outsideCommands(scripts: ShellScript[]): OutsideCommand[] {
  const functions = scripts.flatMap(({ tree }) => tree.all('Function').map(({ name }) => name.value));
  const known = new Set([...BUILT_IN, ...functions]);
  const found = new Map<string, OutsideCommand>();
  for (const script of scripts) {
    for (const command of script.tree.all('Command')) {
      const name = programOf(wordsOf(command));
      const isProgram = /^(\/[\w./-]*s?bin\/)?\w[\w.+-]*$/.test(name);
      if (!isProgram || known.has(name) || imageHas(FILTERS, path.basename(name)) || found.has(name)) continue;
      found.set(name, { name, place: `${script.name}:${positionOf(script, command.pos).line}` });
    }
  }
  return [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function programOf([first = '', ...rest]: string[]): string {
  const skipped = WRAPPERS.get(first);
  // `${TOOL:-name}` is the name, unless someone sets the variable.
  if (!skipped) return /^\$\{\w+:?-(.+)\}$/.exec(first)?.[1] ?? first;
  const next = rest.findIndex((word) => !skipped.test(word));
  return next < 0 ? '' : programOf(rest.slice(next));
}
