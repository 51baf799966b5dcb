import fs from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { CLI, project } from '../../project.ts';

const CACHE = 'program.cjs.bytecode';

/** The real launcher, beside a tiny program whose bytecode has been saved. */
async function launcher() {
  const files = project({ 'cli.cjs': fs.readFileSync(CLI), 'program.cjs': 'console.log("old")' });
  const run = async (flags = [], env = {}) =>
    (await execa(process.execPath, [...flags, 'cli.cjs'], { cwd: files.folder, env })).stdout;
  await run([], { SEATRIAL_SAVE_BYTECODE: '1' });
  return { ...files, run, cache: `${files.folder}/${CACHE}` };
}

test('V8 accepts the saved bytecode', async () => {
  const { run, write } = await launcher();
  write(
    'spy.cjs',
    `const vm = require('node:vm');
    vm.Script = class extends vm.Script {
      constructor(...args) { super(...args); console.log('rejected:', this.cachedDataRejected); }
    };`,
  );
  expect(await run(['--require', './spy.cjs'])).toBe('rejected: false\nold');
});

test('an edit of the same length runs the new code', async () => {
  const { run, write } = await launcher();
  write('program.cjs', 'console.log("new")');
  expect(await run()).toBe('new');
});

test.each([
  ['missing', (file) => fs.rmSync(file)],
  ['empty', (file) => fs.truncateSync(file)],
  ['cut short', (file) => fs.truncateSync(file, 100)],
  ['changed inside', (file) => fs.writeFileSync(file, fs.readFileSync(file, 'latin1').replace('old', 'bad'), 'latin1')],
])('the program runs when its bytecode is %s', async (_, damage) => {
  const { run, cache } = await launcher();
  damage(cache);
  expect(await run()).toBe('old');
});
