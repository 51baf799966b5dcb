/** Programs that run the command in their arguments. */
export const RUNNERS = ['command', 'env', 'exec', 'nice', 'nohup', 'sudo', 'time', 'timeout', 'xargs'];
export const SHELL = /(^|\/)(ba|da|a)?sh$/;

/** For a command that starts a shell on this machine: where the shell finds its script, and which word that is. */
export function shellCall(words: string[]): { reads: 'stdin' | 'text' | 'file'; index: number } | undefined {
  const shell = words.findIndex((word) => SHELL.test(word));
  if (shell < 0 || (shell > 0 && (!RUNNERS.includes(words[0]!) || words.slice(0, shell).includes('--')))) return;
  const index = words.findIndex((word, i) => i > shell && !/^[-+]/.test(word) && !/^[-+][a-z]*o$/i.test(words[i - 1]!));
  const has = (flag: string) =>
    words.slice(shell, index < 0 ? undefined : index).some((word) => /^-[a-z]+$/i.test(word) && word.includes(flag));
  return { reads: index < 0 || has('s') ? 'stdin' : has('c') ? 'text' : 'file', index };
}

/** The same for a shell anywhere in a command, whatever starts it. */
export function innerShellCall(words: string[]): ReturnType<typeof shellCall> {
  const shell = words.findIndex((word) => SHELL.test(word));
  const call = shell < 0 ? undefined : shellCall(words.slice(shell));
  return call && { ...call, index: shell + call.index };
}
