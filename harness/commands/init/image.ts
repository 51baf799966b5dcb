import fs from 'node:fs';
import path from 'node:path';
import { DockerfileParser, From } from 'dockerfile-ast';
import { execForm, partsOf } from '../../case/embedded/instruction.ts';
import { isFile } from '../../system/files.ts';

const CONTAINERFILE = /^(Container|Docker)file(\..+)?$|\.(Container|Docker)file$/;
/** What sh is, by an image's name or its package manager. */
const SHELLS: [RegExp, string][] = [
  [/\b(alpine|busybox|wolfi|apk add)/, 'busybox'],
  [/\b(debian|ubuntu|bookworm|trixie|bullseye|bitnami|apt(-get)? .*install)/, 'dash'],
  [/\b(ubi\d*|fedora|centos|rockylinux|almalinux|amazonlinux|(micro)?dnf|yum)\b/, 'bash'],
];

/** What the image that ships the migrations says of their surroundings. */
export interface Image {
  file: string;
  shell?: string;
  /** Absolute path in the image -> the repository's file or folder. */
  copies: Record<string, string>;
}

/** The nearest Containerfile whose last stage copies a script in. */
export function findImage(files: string[], script: string): Image | undefined {
  const distance = (file: string) => path.relative(path.dirname(file), script).split(path.sep).length;
  const images = files
    .filter((file) => CONTAINERFILE.test(path.basename(file)) && isFile(file))
    .sort((a, b) => distance(a) - distance(b))
    .map(readImage);
  const holds = (source: string) => `${script}/`.startsWith(path.join(source, '/'));
  // `COPY . .` in another part's Containerfile holds everything, so a narrower source counts for more.
  const narrowness = ({ copies }: Image) =>
    Math.max(
      0,
      ...Object.values(copies)
        .filter(holds)
        .map(({ length }) => length),
    );
  return images.filter((image) => narrowness(image) > 0).sort((a, b) => narrowness(b) - narrowness(a))[0];
}

function readImage(file: string): Image {
  const parsed = DockerfileParser.parse(fs.readFileSync(file, 'utf8').replaceAll('\r\n', '\n'));
  const all = parsed
    .getInstructions()
    .map((step) => ({ step, keyword: step.getKeyword(), head: partsOf(step, parsed.getEscapeCharacter()).head }));
  const stage = all.slice(
    Math.max(
      0,
      all.findLastIndex(({ step }) => step instanceof From),
    ),
  );
  const shellOf = (steps: typeof all) =>
    steps.flatMap(({ head }) => SHELLS.find(([pattern]) => pattern.test(head))?.[1] ?? [])[0];
  const copies: Image['copies'] = {};
  let workdir = '/';
  for (const { step, keyword, head } of stage) {
    if (keyword === 'WORKDIR') workdir = path.resolve(workdir, head.trim());
    if (!['COPY', 'ADD'].includes(keyword) || /--from=/.test(step.getTextContent())) continue;
    const words = execForm(head) ?? head.trim().split(/\s+/);
    const target = words.pop() ?? '';
    for (const word of words) {
      // The build's context is not in the file. A pattern stands for its folder.
      const name = /[*?]/.test(path.basename(word)) ? path.dirname(word) : word;
      const source = [path.dirname(file), '.']
        .map((context) => path.resolve(context, `./${name}`))
        .find((each) => fs.existsSync(each));
      const isInto = source !== undefined && isFile(source) && /(\/|^\.)$/.test(target);
      if (source) copies[path.resolve(workdir, target, isInto ? path.basename(source) : '')] = source;
    }
  }
  const base = stage.filter(({ keyword }) => keyword === 'FROM' || keyword === 'RUN');
  // The base may be an earlier stage or an ARG.
  const earlier = all.filter(
    ({ keyword, head }) =>
      ['FROM', 'ARG'].includes(keyword) &&
      base[0]?.head.includes(/(?:\sas\s+|^)([\w-]+)(?:=|\s*$)/i.exec(head)?.[1] ?? '\0'),
  );
  return { file, shell: shellOf([...base, ...earlier]), copies };
}
