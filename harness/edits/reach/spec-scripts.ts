import fs from 'node:fs';
import path from 'node:path';
import { hostPathOf } from '../../attempt/process/mounts.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import { isFile } from '../../system/files.ts';
import { innerShellCall, shellCall } from '../../system/shell-call.ts';
import { textOf } from '../shell/find-scripts.ts';
import { embeddedScript, fileScript, type ShellScript } from '../shell/shell-script.ts';
import { sourcedFiles, startedFiles } from '../shell/sourced-files.ts';
import { isShell, wordsOf } from '../shell/syntax.ts';

/** The shell code that one attempt runs: its script, the files in `started`, and what those are known to source or start. */
export function scriptsOfSpec(spec: AttemptSpec, started: string[] = []): ShellScript[] {
  const { script, mounts = {} } = spec;
  const scripts = new Map<string, ShellScript>();
  const cwd = spec.cwd === undefined ? [] : [hostPathOf(spec.cwd, mounts)];

  function add(key: string, found: ShellScript, folders: string[]): void {
    if (scripts.has(key) || found.tree.errors.length > 0) return;
    scripts.set(key, found);
    for (const { file } of sourcedFiles(found.tree, folders, spec)) if (file) addFile(file, true, folders);
    for (const { command, file } of startedFiles(found.tree, [...cwd, ...folders], spec))
      if (file) addFile(file, shellCall(wordsOf(command)) !== undefined, folders);
  }
  function addText(text: string): void {
    add(text, { ...embeddedScript({ file: '', line: 1, text }), name: 'script' }, cwd);
  }
  function addFile(file: string, isKnownShell: boolean, folders = cwd): void {
    const text = isFile(file) ? textOf(file) : undefined;
    if (text === undefined || !(isKnownShell || isShell(file, text))) return;
    const real = fs.realpathSync(file);
    add(real, fileScript(real, text), [path.dirname(file), ...folders]);
  }

  if ('inline' in script && (!script.inline.startsWith('#!') || isShell('', script.inline))) addText(script.inline);
  const words = 'inline' in script ? [] : 'path' in script ? [script.path] : [...script.command, ...(spec.args ?? [])];
  const { reads = 'stdin', index = 0 } = innerShellCall(words) ?? {};
  const locate = (word: string) => hostPathOf(path.resolve(spec.cwd ?? '/', word), mounts);
  const program = words.find((word) => word.includes('/') && !/=|^\/(usr\/)?s?bin\//.test(word));
  if (reads === 'text') addText(words[index]!);
  else if (reads === 'file') addFile(locate(words[index]!), true);
  else if (program) addFile(locate(program), false);
  for (const file of started) addFile(file, false);
  return [...scripts.values()];
}
