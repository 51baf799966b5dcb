/** The faults that are new: each old one excuses one that is like it. */
export function beyond<T>(faults: T[], old: T[], likeness: (fault: T) => string): T[] {
  const excuses = old.map(likeness);
  return faults.filter((fault) => {
    const index = excuses.indexOf(likeness(fault));
    return index < 0 || !excuses.splice(index, 1);
  });
}
