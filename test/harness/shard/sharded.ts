import { project } from '../../project.ts';

export const tests = (count, prefix) =>
  Array.from({ length: count }, (_, i) => ({ name: `${prefix} ${i}`, fails: i === 2 }));

/** Runs each of `count` shards of a project, and writes their results to 1.json, 2.json and so on. */
export async function sharded(files, count, flags = []) {
  const made = project(files);
  const [names, runs] = [[], []];
  for (let index = 1; index <= count; index++) {
    runs.push(await made.seatrial(['run', '--shard', `${index}/${count}`, '-F', 'json', ...flags]));
    names.push(`${index}.json`);
    made.write(`${index}.json`, runs.at(-1).stdout);
  }
  return { ...made, names, runs };
}
