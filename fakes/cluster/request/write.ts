import type { Store } from '../store.ts';
import type { ServedType } from '../types/served.ts';

/** One request to change an object: who sends it, when, and to which part. */
export interface Write {
  type: ServedType;
  manager: string;
  /** Empty for the object itself. */
  subresource: string;
  time: string;
  /** For the rules that look at other objects. */
  store: Pick<Store, 'get' | 'list'>;
}
