#!/usr/bin/env node
// Compiling the program takes longer than Node takes to start, so the build saves V8's bytecode beside it.
// V8 checks only its own version and the length of the source, and crashes on damaged bytecode.
// So the file starts with a hash of the source and the bytecode, and is ignored unless that matches.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import vm from 'node:vm';
import { isFile, isReadable } from '../system/files.ts';

const HASH_BYTES = 32;
const filename = `${__dirname}/program.cjs`;
const cacheFile = `${filename}.bytecode`;
const source = fs.readFileSync(filename);
const hashOf = (bytecode: Buffer) => createHash('sha256').update(source).update(bytecode).digest();

const cache = isFile(cacheFile) && isReadable(cacheFile) ? fs.readFileSync(cacheFile) : Buffer.alloc(0);
const [hash, saved] = [cache.subarray(0, HASH_BYTES), cache.subarray(HASH_BYTES)];
const cachedData = hashOf(saved).equals(hash) ? saved : undefined;
const script = new vm.Script(`(require, moduleFile) => {${source.toString()}\n}`, { filename, cachedData });

// V8 compiles a function when it first runs, so the build runs the program and saves the bytecode at its exit.
if (process.env.SEATRIAL_SAVE_BYTECODE) {
  process.on('exit', () => {
    const bytecode = script.createCachedData();
    fs.writeFileSync(cacheFile, Buffer.concat([hashOf(bytecode), bytecode]));
  });
}
(script.runInThisContext() as (load: NodeJS.Require, file: string) => void)(require, filename);
