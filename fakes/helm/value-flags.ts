import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { NotModelled } from '../values/errors.ts';
import type { Flags } from '../flags.ts';
import { HelmError, type Call } from './call.ts';

const SETTERS = ['set-json', 'set', 'set-string', 'set-literal'];

export const VALUE_FLAGS = `-f,--values=slice --set-file=array ${SETTERS.map((name) => `--${name}=array`).join(' ')}`;

/** The files that a call reads values from. */
export function inputPaths(flags: Flags): string[] {
  return [...flags.list('values'), ...fileSettings(flags).map(([, file]) => file)].map(devicePath);
}

export function setterArguments({ flags }: Call): string[] {
  return SETTERS.flatMap((name) => flags.list(name).map((value) => `--${name}=${value}`));
}

/** The call's value flags for a real helm, which gets a copy of each file: a path may be the caller's stdin or pipe. */
export async function valueArguments(
  call: Call,
  scratch: string,
): Promise<{ args: string[]; copies: Map<string, string> }> {
  const copies = new Map<string, string>();
  const args = setterArguments(call);
  for (const file of call.flags.list('values')) args.push(`--values=${await copy(file)}`);
  for (const [key, file] of fileSettings(call.flags)) args.push(`--set-file=${key}=${await copy(file)}`);
  return { args, copies };

  async function copy(file: string): Promise<string> {
    if (/^\w+:\/\//.test(file)) throw new NotModelled(`values from a URL, ${file}`);
    const content = await call.caller.read(devicePath(file));
    if (content.kind === 'folder') throw new HelmError(`read ${file}: is a directory`);
    if (content.kind !== 'file') {
      throw new HelmError(
        `open ${file}: ${content.kind === 'missing' ? 'no such file or directory' : 'permission denied'}`,
      );
    }
    const name = randomUUID();
    await fs.writeFile(path.join(scratch, name), content.bytes);
    copies.set(name, file);
    return name;
  }
}

function fileSettings(flags: Flags): [key: string, file: string][] {
  return flags
    .list('set-file')
    .flatMap((value) =>
      [...value.matchAll(/([^=,]+)=([^,]*)/g)].map(([, key = '', file = '']): [string, string] => [key, file]),
    );
}

function devicePath(file: string): string {
  return file.trim() === '-' ? '/dev/stdin' : file;
}
