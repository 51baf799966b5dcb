import type { Backend } from './backend.ts';
import { fakeBackend } from './fake-backend.ts';

export type BackendName = 'fake' | 'real';

/** Has a backend for as long as some work takes, and always stops it. */
export async function withBackend<T>(name: BackendName = 'fake', work: (backend: Backend) => Promise<T>): Promise<T> {
  const backend = name === 'real' ? (await import('../real/backend.ts')).realBackend() : fakeBackend;
  try {
    return await work(backend);
  } finally {
    await backend.stop();
  }
}
