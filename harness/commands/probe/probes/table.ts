import { empty } from './empty.ts';
import { fault } from './fault.ts';
import { kill } from './kill.ts';
import { names } from './names.ts';
import { noise } from './noise.ts';
import { race } from './race.ts';
import { rerun } from './rerun.ts';
import { scale } from './scale.ts';
import { shapes } from './shapes.ts';
import { stall } from './stall.ts';

export const PROBES = { rerun, fault, kill, shapes, empty, scale, race, noise, names, stall };

export type ProbeName = keyof typeof PROBES;

export function isProbeName(name: string): name is ProbeName {
  return Object.hasOwn(PROBES, name);
}
