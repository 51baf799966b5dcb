/** The problems that the old object did not have. Each old problem cancels one new problem with the same key. */
export function newProblems<T>(problems: T[], old: T[], keyOf: (problem: T) => string): T[] {
  const oldKeys = old.map(keyOf);
  return problems.filter((problem) => {
    const index = oldKeys.indexOf(keyOf(problem));
    return index < 0 || !oldKeys.splice(index, 1);
  });
}
