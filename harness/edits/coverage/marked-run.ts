import fs from 'node:fs';
import path from 'node:path';
import { mapValues } from '../../../fakes/values/groups.ts';
import { hostPathOf } from '../../attempt/process/mounts.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import { isInVolume } from '../../case/surroundings.ts';
import { removeFolder, temporaryFolder } from '../../system/cleanup.ts';
import { isFile } from '../../system/files.ts';
import { withMirror } from '../shell/copy.ts';
import type { ShellScript } from '../shell/shell-script.ts';
import type { Span } from '../shell/syntax.ts';
import { freeDescriptor, markingEdits, type Recorders } from '../shell/marks.ts';

export interface Marked {
  /** Runs the copies. */
  spec: AttemptSpec;
  /** The commands that ran since the last time, each with what its recorder wrote. */
  take(): Map<Span, string>;
}

/** `trace` for a lone attempt, which `work` may run any number of times, one after another. */
export async function withMarks<T>(
  spec: AttemptSpec,
  scripts: ShellScript[],
  work: (marked: Marked) => Promise<T>,
  recorders?: Recorders,
): Promise<T> {
  const folder = temporaryFolder();
  const spans: Span[] = [];
  const markOf = (_: number, span: Span) => [path.join(folder, String(spans.push(span) - 1))];
  const edits = markingEdits(freeDescriptor(scripts) === undefined ? [] : scripts, markOf, recorders);
  function take(): Map<Span, string> {
    const ran = new Map<Span, string>();
    const names = new Set(fs.readdirSync(folder));
    for (const [index, span] of spans.entries()) {
      if (!names.has(String(index))) continue;
      ran.set(span, fs.readFileSync(path.join(folder, String(index)), 'utf8'));
      fs.rmSync(path.join(folder, String(index)));
    }
    return ran;
  }

  const { script, cwd, mounts = {} } = spec;
  const sources = Object.values(mounts).filter((source) => !isInVolume(source));
  try {
    return await withMirror(sources, edits, (root) => {
      const isOnHost = (file: string) => path.isAbsolute(file) && hostPathOf(file, mounts) === file;
      const word = (text: string) =>
        isOnHost(text) && isFile(text) && edits.files.has(fs.realpathSync(text))
          ? path.join(root, text)
          : (edits.embedded.get(text) ?? text);
      const copy = {
        script:
          'command' in script ? { command: script.command.map(word) } : (mapValues(script, word) as typeof script),
        args: spec.args?.map(word),
        cwd: cwd !== undefined && isOnHost(cwd) ? path.join(root, cwd) : cwd,
        mounts: spec.mounts && mapValues(mounts, (source) => (isInVolume(source) ? source : path.join(root, source))),
      };
      return work({ spec: { ...spec, ...copy }, take });
    });
  } finally {
    removeFolder(folder);
  }
}
