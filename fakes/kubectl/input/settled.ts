/** Keeps the outcome of reading input, so that a failure is reported when the call runs rather than when it is read. */
export async function settled<T>(step: () => T | Promise<T>): Promise<{ value?: T; take(): T }> {
  try {
    const value = await step();
    return { value, take: () => value };
  } catch (error) {
    return {
      take() {
        throw error;
      },
    };
  }
}
