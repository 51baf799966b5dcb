import type { Controller } from '../controller.ts';
import { binder } from './binder.ts';
import { reclaimer } from './reclaimer.ts';
import { resizer } from './resizer.ts';

export const VOLUMES: Controller[] = [binder, reclaimer, resizer];
