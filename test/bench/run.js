// npm run bench [NAME...]: measures each row beside its peer, and prints a table.
import fs from 'node:fs';
import os from 'node:os';
import { emptyCache } from './measure.js';

// Node reads these certificates at every start, which would flatter each ratio against `node -e 0`.
delete process.env.NODE_EXTRA_CA_CERTS;

const all = fs
  .readdirSync(import.meta.dirname)
  .flatMap((file) => /^(?!run\.|measure\.)(.*)\.js$/.exec(file)?.[1] ?? []);
const figure = (value, unit) => `${Number(value.toPrecision(3))} ${unit}`;

console.log(`${os.availableParallelism()} cores (${os.cpus()[0].model}), Node ${process.version}\n`);
console.log('| Work | seatrial | Peer | Peer takes | Ratio | Target | Holds |\n|---|---|---|---|---|---|---|');
for (const name of process.argv.length > 2 ? process.argv.slice(2) : all) {
  emptyCache();
  const { default: measure } = await import(`./${name}.js`);
  for (const { work, peer, ours, theirs, unit, target, holds } of await measure()) {
    const cells = [
      work,
      figure(ours, unit),
      peer,
      figure(theirs, unit),
      (ours / theirs).toPrecision(2),
      target,
      holds ? 'yes' : 'no',
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
