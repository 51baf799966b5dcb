import type { ParsedNode, YAMLError } from 'yaml';
import { DocumentError, lineAt, TOO_DEEP } from './document-error.ts';
import { yamlLibrary } from './yaml-library.ts';

/** One document's text, and where it stands in its stream. */
export interface Section {
  text: string;
  linesBefore: number;
}

const GO_WORDS: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'mapping values are not allowed in this context',
  MULTILINE_IMPLICIT_KEY: 'mapping values are not allowed in this context',
  TAB_AS_INDENT: 'found character that cannot start any token',
  BAD_SCALAR_START: 'found character that cannot start any token',
  BAD_DQ_ESCAPE: 'found unknown escape character',
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

/** The syntax tree of a section's first document, with every scalar still a string. */
export function parseTree(section: Section): ParsedNode | null {
  const options = { schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false, prettyErrors: false };
  const { contents, errors } = yamlLibrary().parseDocument(section.text, options);
  const error = errors.find(({ code }) => code !== 'MULTIPLE_DOCS');
  if (error) throw refusal(error, section);
  return contents;
}

function refusal({ code, message, pos }: YAMLError, { text, linesBefore }: Section): DocumentError {
  const line = lineAt(text, pos[0]);
  const reason = GO_WORDS[code] ?? message;
  return new DocumentError(linesBefore + line, reason, `yaml: ${line > 1 ? `line ${line}: ` : ''}${reason}`);
}
