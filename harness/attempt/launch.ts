import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../fakes/cluster/errors.ts';
import type { Pod } from './pod.ts';
import { findProgram } from './programs.ts';
import type { AttemptSpec } from './spec.ts';

/** A process to start. */
export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** What the user should know about how it runs. */
  notes: string[];
}

export function planLaunch(spec: AttemptSpec, pod: Pod, volume: string | undefined): Launch {
  const expand = (text: string) =>
    volume ? text.replace(/\$\{SEATRIAL_FILES\}|\$SEATRIAL_FILES\b/g, () => volume) : text;
  const given = Object.fromEntries(Object.entries(spec.env ?? {}).map(([name, value]) => [name, expand(value)]));
  // As in a pod, nothing is inherited: no list of credentials to leave out could be complete.
  const env = {
    HOME: pod.path('home'),
    TMPDIR: pod.path('tmp'),
    KUBECONFIG: pod.path('kubeconfig'),
    TZ: 'UTC',
    ...(volume && { SEATRIAL_FILES: volume }),
    ...given,
    PATH: [pod.path('bin'), given.PATH ?? process.env.PATH].join(path.delimiter),
  };
  const cwd = expand(spec.cwd ?? pod.path('work'));
  const { script } = spec;
  if ('inline' in script) {
    fs.writeFileSync(
      pod.path('script'),
      script.inline.startsWith('#!') ? script.inline : `#!/usr/bin/env bash\n${script.inline}`,
      { mode: 0o755 },
    );
  }
  const [name = '', ...args] =
    'command' in script ? script.command : ['path' in script ? script.path : pod.path('script')];
  const program = findProgram(name.includes('/') ? path.resolve(cwd, name) : name, env.PATH);
  if (program === undefined) throw new InputError(`${name}: no such program`);
  return { argv: [program, ...args, ...(spec.args ?? []).map(expand)], cwd, env, notes: [] };
}
