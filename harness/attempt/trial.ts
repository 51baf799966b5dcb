import fs from 'node:fs';
import path from 'node:path';
import type { KubeObject } from '../../fakes/values/json.ts';
import type { Backend, ControlSpec, LiveCluster } from './backend.ts';
import { VirtualClock } from './clock.ts';
import { removeFolder, temporaryFolder } from '../system/cleanup.ts';
import { isFile } from '../system/files.ts';

/** What the attempts of one case share: the cluster, the clock and the volume. */
export interface Trial {
  cluster: LiveCluster;
  clock: VirtualClock;
  /** The folder that scripts find in $SEATRIAL_FILES. */
  volume?: string;
}

export interface TrialSpec {
  state: KubeObject[];
  /** No controller runs unless this is given. */
  control?: ControlSpec;
  /** Relative path -> text. There is a volume only if this is given. */
  files?: Record<string, string>;
  /** Where the clock starts, in milliseconds since 1970: the current second, unless given. */
  startAt?: number;
}

export async function withTrial<T>(backend: Backend, spec: TrialSpec, work: (trial: Trial) => Promise<T>): Promise<T> {
  const clock = new VirtualClock(spec.startAt ?? currentSecond());
  const volume = spec.files && seedVolume(spec.files);
  const cluster = await backend.open(spec.state, clock, spec.control);
  try {
    return await work({ cluster, clock, volume });
  } finally {
    if (volume) removeFolder(volume);
    await cluster.close();
  }
}

export function currentSecond(): number {
  return Math.floor(Date.now() / 1000) * 1000;
}

/** The text of every file in the volume. */
export function readVolume({ volume }: Trial): Map<string, string> {
  if (volume === undefined) return new Map();
  const isVolumeFile = (name: string) => isFile(path.join(volume, name));
  const names = fs.readdirSync(volume, { recursive: true, encoding: 'utf8' }).filter(isVolumeFile).sort();
  return new Map(names.map((name) => [name, fs.readFileSync(path.join(volume, name), 'utf8')]));
}

function seedVolume(files: Record<string, string>): string {
  const volume = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(volume, name)), { recursive: true });
    fs.writeFileSync(path.join(volume, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return volume;
}
