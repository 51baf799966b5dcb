import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import { shellCall } from '../../system/shell-call.ts';

type NodeOf<Type extends SyntaxNode['type']> = Extract<SyntaxNode, { type: Type }>;

export interface Span {
  pos: number;
  end: number;
}

/** A parsed shell script. */
export class Tree {
  readonly text: string;
  /** Every node, each before those inside it. */
  readonly nodes: SyntaxNode[] = [];
  readonly errors: string[] = [];
  readonly #parents = new Map<SyntaxNode, SyntaxNode | undefined>();

  constructor(text: string) {
    this.text = text;
    const visit = (node: SyntaxNode, parent?: SyntaxNode) => {
      // Inside escaped backticks, positions refer to the unescaped text rather than to this script.
      if (node.type === 'Script' && node.source !== undefined) return;
      if (node.type === 'Script') this.errors.push(...(node.errors ?? []).map(({ message }) => message));
      this.nodes.push(node);
      this.#parents.set(node, parent);
      forEachChild(node, (child) => visit(child, node));
      if (node.type !== 'HereDoc' || !node.delimiter?.quoted || !this.isShellInput(node)) return;
      // The shell gets this text as it is written. The padding keeps its positions those of the whole script.
      const inner = parse(' '.repeat(node.body.pos) + this.textOf(node.body));
      if (!inner.errors?.length) visit(inner, node);
    };
    visit(parse(text));
  }

  all<Type extends SyntaxNode['type']>(type: Type, within?: Span): NodeOf<Type>[] {
    return this.nodes.filter(
      (node): node is NodeOf<Type> =>
        node.type === type && (!within || (node.pos >= within.pos && node.end <= within.end)),
    );
  }

  parentOf(node: SyntaxNode): SyntaxNode | undefined {
    return this.#parents.get(node);
  }

  /** The nearest first. */
  ancestorsOf(node: SyntaxNode): SyntaxNode[] {
    const parent = this.parentOf(node);
    return parent ? [parent, ...this.ancestorsOf(parent)] : [];
  }

  /** Whether a here-document is the script of a shell, as in `bash <<END` and `cat <<END | sh`. */
  isShellInput(document: SyntaxNode): boolean {
    const [command, pipeline] = this.ancestorsOf(document);
    if (command?.type !== 'Command') return false;
    const isPassedOn = wordsOf(command).join() === 'cat' && pipeline?.type === 'Pipeline';
    const reader = isPassedOn ? pipeline.commands.at(-1) : command;
    return reader?.type === 'Command' && shellCall(wordsOf(reader))?.reads === 'stdin';
  }

  textOf({ pos, end }: Span): string {
    return this.text.slice(pos, end);
  }
}

/** A command's name and arguments, without their quotes. */
export function wordsOf({ name, args }: Command): string[] {
  return name ? [name, ...args].map((word) => (word.type === 'Word' ? word.value : word.text)) : [];
}

export function splice(text: string, { pos, end }: Span, replacement: string): string {
  return text.slice(0, pos) + replacement + text.slice(end);
}

/** Whether a file is a shell script, by its shebang or else its name. */
export function isShell(name: string, text: string): boolean {
  return text.startsWith('#!') ? /^#!.*[/ ](ba|da|a)?sh(\s|$)/.test(text) : /\.(ba)?sh$/.test(name);
}
