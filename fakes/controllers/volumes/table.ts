import type { Controller } from '../controller.ts';

export const VOLUMES: Controller[] = [];
