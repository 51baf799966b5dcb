import fs from 'node:fs';
import path from 'node:path';
import { mapValues } from '../../../fakes/values/groups.ts';
import { hostPathOf } from '../../attempt/process/mounts.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import { isInVolume } from '../../case/surroundings.ts';
import { isFile } from '../../system/files.ts';
import { type Edits, withMirror } from '../shell/copy.ts';
import type { ShellScript } from '../shell/shell-script.ts';
import type { Span } from '../shell/syntax.ts';
import { freeDescriptor, type Recorders, withMarkingEdits } from '../shell/marks.ts';

export interface Marked {
  /** Runs the copies. */
  spec: AttemptSpec;
  /** The commands that ran since the last time, each with what its recorder wrote. */
  take(): Map<Span, string>;
}

/** Marks the scripts of a lone attempt, which `work` may run any number of times, one after another. */
export function withMarks<T>(
  spec: AttemptSpec,
  scripts: ShellScript[],
  work: (marked: Marked) => Promise<T>,
  recorders?: Recorders,
): Promise<T> {
  const sources = Object.values(spec.mounts ?? {}).filter((source) => !isInVolume(source));
  return withMarkingEdits(
    freeDescriptor(scripts) === undefined ? [] : scripts,
    (edits, take) => withMirror(sources, edits, (root) => work({ spec: inMirror(spec, root, edits), take })),
    recorders,
  );
}

function inMirror(spec: AttemptSpec, root: string, edits: Edits): AttemptSpec {
  const { script, cwd, mounts = {} } = spec;
  const isOnHost = (file: string) => path.isAbsolute(file) && hostPathOf(file, mounts) === file;
  const word = (text: string) =>
    isOnHost(text) && isFile(text) && edits.files.has(fs.realpathSync(text))
      ? path.join(root, text)
      : (edits.embedded.get(text) ?? text);
  return {
    ...spec,
    script: 'command' in script ? { command: script.command.map(word) } : (mapValues(script, word) as typeof script),
    args: spec.args?.map(word),
    cwd: cwd !== undefined && isOnHost(cwd) ? path.join(root, cwd) : cwd,
    mounts: spec.mounts && mapValues(mounts, (source) => (isInVolume(source) ? source : path.join(root, source))),
  };
}
