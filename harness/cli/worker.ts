import type { Command } from 'commander';
import { serve } from '../workers/serve.ts';

/** seatrial starts this command itself. It is part of the one bundle, so that it loads from the same bytecode. */
export function define(command: Command): void {
  command.arguments('<folder> <number>').action((folder: string, number: string) => serve(folder, Number(number)));
}
