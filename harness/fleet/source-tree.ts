import fs from 'node:fs';
import path from 'node:path';
import ignore from 'ignore';
import { cached } from '../system/cached.ts';
import { entriesOf, isWithin } from '../system/files.ts';
import { inputs } from '../system/read-file.ts';

/** source-controller leaves these out of a source that has no rules of its own. */
const DEFAULT_RULES = `*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml
  appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml`;
const defaultRules = rulesOf(DEFAULT_RULES.replace(/\s+/g, '\n'), '.');

type Rule = { keeps: boolean; matches: (file: string) => boolean };

export interface TreeOptions {
  /** The source's `spec.ignore`. */
  rules?: string;
  /** The other GitRepositories that its `spec.include` adds. */
  included?: { name: string; folder: string }[];
  /** The files and folders that git ignores, and which therefore never reach Flux. */
  untracked?: Set<string>;
  /** Where the repository has each file, if these are copies. */
  origins?: Map<string, string>;
}

/** A folder as source-controller packs it: with no links, and without what its rules ignore. Paths are relative and normal. */
export class SourceTree {
  readonly folder: string;
  readonly #options: TreeOptions;
  readonly #ownRules: Rule[];
  readonly #entries = new Map<string, Map<string, fs.Dirent>>();
  readonly #rules = new Map<string, Rule[]>();

  constructor(folder: string, options: TreeOptions = {}) {
    this.folder = folder;
    this.#options = options;
    this.#ownRules = rulesOf(options.rules ?? '', '.');
  }

  kindOf(file: string): 'file' | 'folder' | undefined {
    if (file === '.') return 'folder';
    const entry = this.#entry(file);
    if (entry?.isFile()) return this.#isIgnored(file) ? undefined : 'file';
    // Unlike git, Flux lets a later rule bring back a file of an ignored folder.
    return entry?.isDirectory() && (!this.#isIgnored(`${file}/`) || this.list(file).length > 0) ? 'folder' : undefined;
  }

  list(folder: string): string[] {
    const files = [...this.#entriesOf(folder).keys()].sort().map((name) => path.join(folder, name));
    return files.filter((file) => this.kindOf(file));
  }

  filesUnder(file: string): string[] {
    return this.kindOf(file) === 'file' ? [file] : this.list(file).flatMap((each) => this.filesUnder(each));
  }

  read(file: string): Buffer {
    inputs.add(path.join(this.folder, file));
    return fs.readFileSync(path.join(this.folder, file));
  }

  shown(file: string): string {
    return this.#options.origins?.get(file) ?? file;
  }

  /** A file's address, if another repository gives it. */
  includedAt(file: string): string | undefined {
    const other = this.#options.included?.find(({ folder }) => isWithin(file, folder));
    return other && `${file} from GitRepository ${other.name}`;
  }

  whyMissing(file: string): string {
    if (/^(\/|\.\.(\/|$))/.test(file)) return 'is outside the repository';
    if (this.#options.untracked?.has(file)) return 'is ignored by git';
    const [entry, parent] = [this.#entry(file), path.dirname(file)];
    if (entry?.isSymbolicLink()) return 'leads through a link, and Flux leaves links out';
    if (entry) return "is left out by Flux's ignore rules";
    return this.kindOf(parent) ? 'does not exist' : this.whyMissing(parent);
  }

  #entry(file: string): fs.Dirent | undefined {
    if (path.isAbsolute(file) || this.#options.untracked?.has(file)) return undefined;
    return this.#entriesOf(path.dirname(file)).get(path.basename(file));
  }

  #entriesOf(folder: string): Map<string, fs.Dirent> {
    return cached(this.#entries, folder, () => {
      const entries =
        folder === '.' || this.#entry(folder)?.isDirectory() ? entriesOf(path.join(this.folder, folder)) : [];
      return new Map(entries.filter(({ name }) => name !== '.git').map((entry) => [entry.name, entry]));
    });
  }

  #isIgnored(file: string): boolean {
    const rules = [...this.#rulesIn(path.dirname(file)), ...this.#ownRules];
    return (rules.length > 0 ? rules : defaultRules).findLast(({ matches }) => matches(file))?.keeps === false;
  }

  #rulesIn(folder: string): Rule[] {
    return cached(this.#rules, folder, () => {
      const file = path.join(folder, '.sourceignore');
      const own = this.#entry(file)?.isFile() ? rulesOf(this.read(file).toString(), folder) : [];
      return [...(folder === '.' ? [] : this.#rulesIn(path.dirname(folder))), ...own];
    });
  }
}

/** Whether a path, or a folder that it is in, matches a pattern of .gitignore. */
export function matcherOf(pattern: string): (file: string) => boolean {
  const matcher = ignore.default({ ignorecase: false, allowRelativePaths: true }).add(pattern);
  return (file) => matcher.ignores(file);
}

function rulesOf(text: string, folder: string): Rule[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith('#'));
  return lines.map((line) => {
    const matches = matcherOf(line.replace(/^!/, ''));
    return {
      keeps: line.startsWith('!'),
      matches: (file) => matches(folder === '.' ? file : file.slice(folder.length + 1)),
    };
  });
}
