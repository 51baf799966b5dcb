import { expect, test } from 'vitest';
import { outcome } from '../../../outcome.ts';
import { project } from '../../../project.ts';

const LACKS = "not among the image's tools";

test.each([
  [{ command: ['/bin/bash', '-c', 'true'] }, ['jq']],
  [{ inline: '/usr/bin/perl -e 1 2>/dev/null || true' }, ['bash']],
  [{ inline: 'tool=/usr/local/bin/no-such-tool; "$tool" 2>/dev/null || true' }, ['bash']],
  [{ inline: 'echo 1 | xargs -n1 /usr/bin/perl -e || true' }, ['bash']],
  [{ inline: '#!/bin/sh\ntrue && /usr/bin/perl -e 1 || true' }, ['jq']],
])('%j runs a program by its full path that %j lacks', async (script, tools) => {
  expect(await outcome('', { script, tools })).toContain(LACKS);
});

test("a child script's shebang needs its bash too", async () => {
  const { folder } = project({ child: '#!/bin/bash\ntrue' });
  expect(await outcome(`#!/bin/sh\n${folder}/child || true`, { tools: ['jq'] })).toContain(`bash is ${LACKS}`);
});

test.each([
  '/bin/cat </dev/null',
  'if false; then /usr/bin/perl; fi',
  '#!/bin/sh\n# /usr/bin/perl\necho /usr/bin/perl',
])('%j runs nothing that the image lacks', async (script) => {
  expect(await outcome(script, { tools: ['bash'] })).toBe('passed');
});
