import type { Store } from '../store.ts';
import type { ServedType } from '../types/served.ts';

/** One request to change an object: who sends it, when, and to which part. */
export interface Write {
  type: ServedType;
  manager: string;
  /** Empty for the object itself. */
  subresource: string;
  time: string;
  /** Whether the object comes from the state, not from a client. */
  seed?: boolean;
  /** For the rules that look at other objects. */
  store: Pick<Store, 'get' | 'list'>;
}
