import type { ResourceType } from '../api.ts';

interface Spelling {
  name: string;
  group: string;
  version?: string;
}

/** kubectl reads `a.b.c` as resource.version.group, then as resource.group, then as the same two with a kind. */
export function resolveSpelling<T extends ResourceType>(types: T[], spelling: string): T | undefined {
  const [name = '', ...rest] = spelling.split('.');
  const readings: Spelling[] = [{ name, group: rest.join('.') }];
  if (rest.length > 1) readings.unshift({ name, version: rest[0], group: rest.slice(1).join('.') });
  for (const find of [byResource, byKind]) {
    for (const reading of readings) {
      const type = find(types, reading);
      if (type) return type;
    }
  }
  return undefined;
}

function byResource<T extends ResourceType>(types: T[], spelling: Spelling): T | undefined {
  const { name, group, version } = expandShortName(types, spelling);
  const lower = name.toLowerCase();
  const named = types.filter((type) => isCalled(type, lower) && (!version || type.version === version));
  // Without a version, the start of a group is enough: `storageclasses.storage`.
  return named.find((type) => (version && group ? type.group === group : type.group.startsWith(group)));
}

function expandShortName(types: ResourceType[], spelling: Spelling): Spelling {
  const { name, group } = spelling;
  const inGroup = group === '' ? types : types.filter((type) => type.group === group);
  if (inGroup.some((type) => isCalled(type, name))) return spelling;
  const type =
    inGroup.find(({ shortNames }) => shortNames.includes(name)) ??
    types.find((type) => type.group.startsWith(group) && type.shortNames.includes(name));
  return type ? { ...spelling, name: type.plural, group: type.group } : spelling;
}

function byKind<T extends ResourceType>(types: T[], { name, group, version }: Spelling): T | undefined {
  return types.find(
    (type) =>
      type.group === group &&
      (!version || type.version === version) &&
      (type.kind === name || type.kind.toLowerCase() === name),
  );
}

function isCalled(type: ResourceType, name: string): boolean {
  return type.plural === name || type.singular === name;
}
