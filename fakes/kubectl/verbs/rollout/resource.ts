import { refuse } from '../../failure.ts';
import type { Call } from '../../verb.ts';

export function requireResource({ args, flags }: Call): void {
  refuse([args.length === 0 && !flags.has('filename'), 'required resource not specified']);
}
