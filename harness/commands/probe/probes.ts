import { empty } from './probes/empty.ts';
import { fault } from './probes/fault.ts';
import { kill } from './probes/kill.ts';
import { names } from './probes/names.ts';
import { noise } from './probes/noise.ts';
import { race } from './probes/race.ts';
import { rerun } from './probes/rerun.ts';
import { scale } from './probes/scale.ts';
import { shapes } from './probes/shapes.ts';

export const PROBES = { rerun, fault, kill, shapes, empty, scale, race, noise, names };

export type ProbeName = keyof typeof PROBES;

export function isProbeName(name: string): name is ProbeName {
  return Object.hasOwn(PROBES, name);
}
