import type { Command, SyntaxNode, Word, WordPart } from 'unbash';
import type { Call } from '../../attempt/calls/call.ts';
import { RUNNERS, shellCall } from '../../system/shell-call.ts';
import { forwardsVerb, isClusterWrite } from '../shell/cluster-verbs.ts';
import type { ShellScript } from '../shell/shell-script.ts';
import { Tree, wordsOf } from '../shell/syntax.ts';
import { matchesWords, type WordPattern } from './word-patterns.ts';

const CLIENT = /(?:^|[/\s(-])(kubectl|oc|helm)(?=$|[\s)}])/;
const TOOL = /^(?:\S*\/)?(kubectl|oc|helm)$|^\$\{?(kubectl|oc|helm)(?:_BIN|_CMD)?(?::-\w+|\[@\])?\}?$/i;
const ANY_WORDS: WordPattern = { texts: ['', ''], isSpread: true };

/** A place in a script that runs kubectl or helm. */
export interface CallSite {
  script: ShellScript;
  command: Command;
  /** For a command inside quotes: the one that runs that text, which a trace can see. */
  starter?: Command;
  isWrite: boolean;
  /** The text of its whole pipeline, with any here-document. */
  context: string;
  /** The sites before it in its pipeline. */
  feeders: CallSite[];
  /** Whether a call could have come from here. */
  matches: (call: Call) => boolean;
}

/** The call sites of some scripts, but for those in functions that nothing calls. */
export function callSitesOf(scripts: ShellScript[]): CallSite[] {
  const assignments = scripts.flatMap(({ tree }) =>
    tree.all('Assignment').map(({ name, value }) => ({ name, text: value ? tree.textOf(value) : '' })),
  );
  /** The client that a word names, also through a variable such as `K="kubectl -n a"`. */
  function toolOf(word = ''): string | undefined {
    const variable = /^\$\{?(\w+)(?:\[@\])?\}?$/.exec(word)?.[1];
    const value = assignments.find(({ name }) => name === variable)?.text.replace(/["']/g, '') ?? '';
    const isCommand = !/\$\((?!which|command -v)|`/.test(value);
    const name = TOOL.exec(word)?.findLast(Boolean) ?? (isCommand ? CLIENT.exec(value)?.[1] : undefined);
    return name?.toLowerCase().replace(/^oc$/, 'kubectl');
  }
  const forwarding = scripts.flatMap(({ tree }) =>
    tree.all('Function').flatMap((node) => {
      const words = tree.all('Command', node).map(wordsOf);
      const runs = ([first = '', second = '']: string[]) => /^\$\{?[@*]/.test(first === 'eval' ? second : first);
      const passes = (each: string[]) => runs(each) || (toolOf(each[0]) && forwardsVerb(each.slice(1)));
      const found = words.find(passes);
      return found ? [{ name: node.name.value, tool: toolOf(found[0]) }] : [];
    }),
  );
  const runners = [...RUNNERS, 'eval', ...forwarding.filter(({ tool }) => !tool).map(({ name }) => name)];
  const isLive = liveCode(scripts);
  const sites: CallSite[] = [];
  const queue: { script: ShellScript; starter?: Command }[] = scripts.map((script) => ({ script }));
  for (const { script, starter } of queue) {
    const { tree } = script;
    for (const command of tree.all('Command').filter((each) => starter ?? isLive(tree, each))) {
      queue.push(...quotedScripts(script, command).map((inner) => ({ script: inner, starter: starter ?? command })));
      const words = wordsOf(command);
      const wrapper = forwarding.find(({ name, tool }) => name === words[0] && tool);
      const start = runners.includes(words[0] ?? '') && words[1] !== '-v' ? words.findIndex(toolOf) : 0;
      const tool = wrapper?.tool ?? toolOf(words[start]);
      const args = words.slice(start + 1);
      if (tool === undefined || forwardsVerb(args)) continue;
      const parent = tree.parentOf(command);
      const pipeline = parent?.type === 'Pipeline' ? parent : command;
      const heredocs = tree.all('HereDoc', pipeline).map(({ body }) => body);
      const context = [pipeline, ...heredocs].map((span) => tree.textOf(span)).join('\n');
      const own = command.args.slice(start).map((word) => (word.type === 'Word' ? patternOf(word) : ANY_WORDS));
      const isOpen = wrapper !== undefined || words[0] === 'xargs' || words[start]?.startsWith('$');
      const pattern = isOpen ? [ANY_WORDS, ...own, ANY_WORDS] : own;
      const placeholder = words[0] === 'xargs' ? /^-I ?(\S+)/m.exec(words.join('\n').replace('-I\n', '-I'))?.[1] : '';
      const filled = pattern.map((word) =>
        placeholder ? { ...word, texts: word.texts.flatMap((text) => text.split(placeholder)) } : word,
      );
      const kinds = [...context.matchAll(/^kind: (\w+)$/gm)].map(([, kind]) => kind);
      sites.push({
        script,
        command,
        starter,
        context,
        isWrite: isClusterWrite(args),
        feeders: sites.filter((site) => site.script === script && tree.parentOf(site.command) === pipeline),
        matches: (call) => call.command === tool && hasKind(call, kinds) && matchesWords(filled, call.args),
      });
    }
  }
  const generators = scripts.flatMap((script) => generatorsOf(script, sites));
  return [...sites, ...generators.filter(({ script, command }) => isLive(script.tree, command))];
}

/** The code that a command hands to a shell as text: with `eval`, `-c`, or a here-document that is expanded first. */
function quotedScripts(script: ShellScript, command: Command): ShellScript[] {
  const words = wordsOf(command);
  const shell = shellCall(words);
  const word = command.args[shell?.reads === 'text' ? shell.index - 1 : words[0] === 'eval' ? 0 : -1];
  const texts = command.redirects.flatMap((each) =>
    each.type === 'HereDoc' && !each.delimiter?.quoted && script.tree.isShellInput(each)
      ? { pos: each.body.pos, value: each.body.text.replace(/\\([$`\\])/g, '$1') }
      : [],
  );
  if (word?.type === 'Word' && /\s/.test(word.value)) texts.push({ pos: word.pos + 1, value: word.value });
  return texts.map(({ pos, value }) => ({
    ...script,
    tree: new Tree(value),
    fileOffset: (offset) => script.fileOffset(pos + offset),
  }));
}

/** The end of a pipeline that builds writes as text and runs them. It owns each write that no other site explains. */
function generatorsOf(script: ShellScript, sites: CallSite[]): CallSite[] {
  const matches = (call: Call) => call.effect === 'write' && !sites.some((site) => site.matches(call));
  return script.tree.all('Pipeline').flatMap((pipeline): CallSite[] => {
    const [command, context] = [pipeline.commands.at(-1), script.tree.textOf(pipeline)];
    if (command?.type !== 'Command' || !/^(ba)?sh( -\w+)*$/.test(wordsOf(command).join(' '))) return [];
    const isWrite = context.split(/\W+/).some((word) => isClusterWrite([word]));
    const namesClient = /["'](kubectl|oc|helm) /.test(context);
    return isWrite && namesClient ? [{ script, command, isWrite, context, feeders: [], matches }] : [];
  });
}

function hasKind({ payload }: Call, kinds: (string | undefined)[]): boolean {
  const sent = [payload].flat().flatMap((each) => (Object(each) as { kind?: string }).kind ?? []);
  return kinds.length === 0 || sent.length === 0 || sent.some((kind) => kinds.includes(kind));
}

function patternOf(word: Word): WordPattern {
  const pattern = { texts: [''], isSpread: false };
  function add(part: Word | WordPart, isQuoted: boolean): void {
    if ((part.type === 'Word' || part.type === 'DoubleQuoted') && part.parts)
      for (const inner of part.parts) add(inner, isQuoted || part.type === 'DoubleQuoted');
    else if ('value' in part && part.type !== 'Glob' && !part.text.startsWith('~'))
      pattern.texts.push(pattern.texts.pop() + part.value);
    else {
      pattern.texts.push('');
      pattern.isSpread ||= !isQuoted || /^\$@|^\$\{@|\[@\]/.test(part.text);
    }
  }
  add(word, false);
  return pattern;
}

/** Tells the code that may run from the functions that nothing names, of which a shared library has many. */
export function liveCode(scripts: ShellScript[]): (tree: Tree, node: SyntaxNode) => boolean {
  const ownerOf = (tree: Tree, node: SyntaxNode) =>
    tree.ancestorsOf(node).find((each) => each.type === 'Function')?.name.value ?? '';
  const words = scripts.flatMap(({ tree }) =>
    tree.all('Word').map((word) => ({ owner: ownerOf(tree, word), names: word.value.split(/[\s;]+/) })),
  );
  const functions = scripts.flatMap(({ tree }) => tree.all('Function').map(({ name }) => name.value));
  // `"step_$n"` may call any function whose name starts so.
  const isNamed = (name: string, word: string) => word === name || name.startsWith(/^(\w+_)\$/.exec(word)?.[1] ?? '\0');
  const live = new Set(['']);
  for (const caller of live) {
    const named = words.filter(({ owner }) => owner === caller).flatMap(({ names }) => names);
    for (const name of functions) if (named.some((word) => isNamed(name, word))) live.add(name);
  }
  return (tree, node) => live.has(ownerOf(tree, node));
}
