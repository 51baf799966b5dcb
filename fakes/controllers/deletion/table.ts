import type { Controller } from '../controller.ts';

export const DELETION: Controller[] = [];
