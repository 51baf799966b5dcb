/** What differs from one run to the next. A time keeps its format, which is part of the answer. */
const VOLATILE = [
  // klog's prefix, and what client-go logs when a 1 s timeout cuts a watch short on a busy machine.
  [/^[IWEF]\d{4} [\d:.]+ +\d+ \S+:\d+\] /gm, ''],
  [/^"Warning: watch ended with error" .*very short watch.*\n/gm, ''],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/g, '<UID>'],
  [/(?<=resourceVersion\\?"?: ?\\?")\d+/g, '<RV>'],
  [/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)/g, '<TIME>'],
  [/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? \+0000 UTC/g, '<GO-TIME>'],
  [/(?:[A-Z][a-z]{2} ){2}[ \d]\d \d\d:\d\d:\d\d \d{4}/g, '<ANSIC-TIME>'],
  // A table cell that holds an age, and the padding that follows from its width.
  [/(?<=\S {3,})(?:\d+[smhdy]){1,2}(?= {3}|$)/gm, '<AGE>'],
  [/(?<= {3}AGE|<AGE>) {4,}/g, '   '],
];

export function normalise(text) {
  for (const [pattern, placeholder] of VOLATILE) text = text.replace(pattern, placeholder);
  return text;
}
