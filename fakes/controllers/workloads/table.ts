import type { Controller } from '../controller.ts';

export const WORKLOADS: Controller[] = [];
