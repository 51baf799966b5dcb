// Each check returns the server's messages: none when the text is valid.

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const QUALIFIED = '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]';
const ENDS = 'must start and end with an alphanumeric character';

const subdomain = format(
  `${LABEL}(\\.${LABEL})*`,
  `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and ${ENDS}`,
  ['example.com'],
);
const label = format(
  LABEL,
  `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and ${ENDS}`,
  ['my-name', '123-abc'],
);
const letterLabel = format(
  '[a-z]([-a-z0-9]*[a-z0-9])?',
  "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character",
  ['my-name', 'abc-123'],
);
const qualified = format(QUALIFIED, `must consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`, [
  'MyName',
  'my.name',
  '123-abc',
]);
const labelValue = format(
  `(${QUALIFIED})?`,
  `a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`,
  ['MyValue', 'my_value', '12345'],
);
const configKey = format(
  '[-._a-zA-Z0-9]+',
  "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
  ['key.name', 'KEY_NAME', 'key-name'],
);

/** The name of most objects. */
export function dnsSubdomainErrors(name: string): string[] {
  return [...atMost(253, name), ...subdomain(name)];
}

/** The name of a namespace or a container. */
export function dnsLabelErrors(name: string): string[] {
  const onlyDots = label(name).length > 0 && subdomain(name).length === 0;
  return [...atMost(63, name), ...(onlyDots ? ['must not contain dots'] : label(name))];
}

/** The name of a Service. */
export function dns1035LabelErrors(name: string): string[] {
  return [...atMost(63, name), ...letterLabel(name)];
}

/** Any name that fits in a URL, as those of RBAC objects. */
export function pathSegmentErrors(name: string): string[] {
  if (name === '.' || name === '..') return [`may not be '${name}'`];
  return ['/', '%'].filter((sign) => name.includes(sign)).map((sign) => `may not contain '${sign}'`);
}

/** The key of a label, an annotation or a taint, or a finalizer. */
export function qualifiedNameErrors(key: string): string[] {
  const [name = '', prefix, ...more] = key.split('/').reverse();
  if (more.length > 0) {
    const rule = qualified('').join('');
    return [`a qualified name ${rule} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`];
  }
  const ofPrefix = prefix === undefined ? [] : prefix === '' ? ['must be non-empty'] : dnsSubdomainErrors(prefix);
  const ofName = [...(name === '' ? ['must be non-empty'] : atMost(63, name)), ...qualified(name)];
  return [...ofPrefix.map((error) => `prefix part ${error}`), ...ofName.map((error) => `name part ${error}`)];
}

export function labelValueErrors(value: string): string[] {
  return [...atMost(63, value), ...labelValue(value)];
}

/** A key of a ConfigMap or a Secret. */
export function configKeyErrors(key: string): string[] {
  const errors = [...atMost(253, key), ...configKey(key)];
  if (key === '.' || key === '..') return [...errors, `must not be '${key}'`];
  return key.startsWith('..') ? [...errors, "must not start with '..'"] : errors;
}

/** The name of a container's port, which is all that a port written as a string can be. */
export function portNameErrors(name: string): string[] {
  const rules: [broken: boolean, string][] = [
    [!/^[-a-z0-9]+$/.test(name), 'must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)'],
    [!/[a-z]/.test(name), 'must contain at least one letter (a-z)'],
    [name.includes('--'), 'must not contain consecutive hyphens'],
    [/^-|-$/.test(name), 'must not begin or end with a hyphen'],
  ];
  return [...atMost(15, name), ...rules.filter(([broken]) => broken).map(([, rule]) => rule)];
}

export const percentErrors = format(
  '[0-9]+%',
  "a valid percent string must be a numeric string followed by an ending '%'",
  ['1%', '93%'],
);

function atMost(length: number, text: string): string[] {
  return Buffer.byteLength(text) > length ? [`must be no more than ${length} characters`] : [];
}

function format(pattern: string, rule: string, examples: string[]): (text: string) => string[] {
  const whole = new RegExp(`^${pattern}$`);
  const like = examples.map((example) => `'${example}', `).join(' or ');
  return (text) => (whole.test(text) ? [] : [`${rule} (e.g. ${like}regex used for validation is '${pattern}')`]);
}
