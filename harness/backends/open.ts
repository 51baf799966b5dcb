import type { Backend } from '../attempt/backend.ts';
import { fakeBackend } from './fake/backend.ts';

export type BackendName = 'fake' | 'real';

export async function openBackend(name: BackendName = 'fake'): Promise<Backend> {
  return name === 'real' ? (await import('./real/backend.ts')).realBackend() : fakeBackend;
}

/** Opens a backend for some work, and always stops it afterwards. */
export async function withBackend<T>(
  name: BackendName | undefined,
  work: (backend: Backend) => Promise<T>,
): Promise<T> {
  const backend = await openBackend(name);
  try {
    return await work(backend);
  } finally {
    await backend.stop();
  }
}
