import os from 'node:os';

export const DEFAULT_JOBS = os.availableParallelism();

/** Works on several items at once. The results are in the items' order. */
export async function inParallel<T, R>(
  items: T[],
  jobs: number,
  work: (item: T, index: number) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  let hasFailed = false;
  async function job(): Promise<void> {
    for (const [index, item] of queue) {
      if (hasFailed) return;
      results[index] = await work(item, index).catch((error: unknown) => {
        hasFailed = true;
        throw error;
      });
    }
  }
  const outcomes = await Promise.allSettled(Array.from({ length: Math.min(jobs, items.length) }, job));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  return results;
}
