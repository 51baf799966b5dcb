#!/usr/bin/env node
// Compiling the program takes longer than Node takes to start, so the build saves V8's bytecode beside it.
// A V8 other than the build's ignores that, and compiles as usual.
import fs from 'node:fs';
import vm from 'node:vm';

const filename = `${__dirname}/program.cjs`;
const bytecode = `${filename}.bytecode`;
const script = new vm.Script(`(require, moduleFile) => {${fs.readFileSync(filename, 'utf8')}\n}`, {
  filename,
  cachedData: fs.readFileSync(bytecode),
});
// Only functions that have run are compiled, so the build runs the program to get them.
if (process.env.SEATRIAL_SAVE_BYTECODE) process.on('exit', () => fs.writeFileSync(bytecode, script.createCachedData()));
(script.runInThisContext() as (load: NodeJS.Require, file: string) => void)(require, filename);
