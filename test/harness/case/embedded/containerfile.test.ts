import { expect, test } from 'vitest';
import { project } from '../../../project.ts';

const CONTAINERFILE = String.raw`ARG GLOBAL=g BASE=first
ARG DERIVED="<$GLOBAL>"
FROM example AS first
RUN echo "undeclared [$GLOBAL] [$HTTP_PROXY]"
ARG GLOBAL
ARG DERIVED LOCAL=l UNSET
ENV A=1 B=$A C='$GLOBAL' D="x \"$LOCAL\" \y" E=%{UNSET:-%{GLOBAL}z} F=%{LOCAL:+on}%{UNSET+off}
ENV OLD two words
RUN echo declared; printf '%s|' "$GLOBAL" "$DERIVED" "%{UNSET-unset}" "$B" "$C" "$D" "$E" "$F" "$OLD"
ENV GLOBAL=later
SHELL ["bash", "-o", "pipefail", "-c"]

FROM $BASE AS Child
run --network=none false | true || \
  # a comment, and then a blank line

  echo "inherited $GLOBAL $LOCAL"

FROM example
RUN [ -z "$LOCAL$A" ] && echo "unrelated"
RUN ["echo", "exec $HOME"]
RUN <<-EOF
	echo bare
	# kept
	echo 'second
	line'
	EOF
RUN <<EOF
#!/usr/bin/env bash
[[ a ]] && echo shebang
EOF
RUN cat <<'EOF' && echo after
fed $A
EOF
ENV CLASH=env
ARG CLASH=arg
RUN echo clash
FROM example
ARG TARGETARCH
RUN echo "for $TARGETARCH"
`.replaceAll('%{', '${');

function run(cases, text = CONTAINERFILE) {
  const named = cases.map(([script, exactly], i) => ({
    name: `case ${i}`,
    script: { containerfile: 'Containerfile', ...script },
    expect: { stdout: { exactly } },
  }));
  return project({ Containerfile: text, 'a.case.yaml': { cases: named } }).seatrial(['run', '.'], { all: true });
}

test.each([
  ['LF', '\n'],
  ['CRLF', '\r\n'],
])("a RUN gets the builder's variables, shell and text (%s)", async (_, newline) => {
  const { exitCode, all } = await run(
    [
      [{ run: 'undeclared', buildArgs: { GLOBAL: 'given', HTTP_PROXY: 'p' } }, 'undeclared [] [p]\n'],
      [{ run: 'echo declared' }, 'declared\ng|<g>|unset||$GLOBAL|x "l" \\y|gz|on|two words|'],
      [
        { run: 'echo declared', buildArgs: { GLOBAL: 'h', LOCAL: '' } },
        'declared\nh|<h>|unset||$GLOBAL|x "" \\y|hz||two words|',
      ],
      [{ stage: 'child' }, 'inherited later l\n'],
      [{ stage: 2, run: 'unrelated' }, 'unrelated\n'],
      [{ run: 'exec' }, 'exec $HOME\n'],
      [{ run: 'bare' }, 'bare\nsecond\nline\n'],
      [{ run: 'shebang' }, 'shebang\n'],
      [{ run: 'fed' }, 'fed $A\nafter\n'],
      [{ stage: 3, buildArgs: { TARGETARCH: 'arm64' } }, 'for arm64\n'],
    ],
    CONTAINERFILE.replaceAll('\n', newline),
  );
  expect(exitCode, all).toBe(0);
});

test.each([
  [{ stage: 'first' }, /matches 2 of them, not one RUN:\n.*line 4, stage first.*\n.*line 9/],
  [{ stage: 'none' }, /matches no RUN; there is:/],
  [{ run: 'clash' }, /Containerfile:36: builders disagree/],
  [{ stage: 3 }, /Containerfile:39: the builder sets TARGETARCH/],
  [{}, /a bare CR/, 'FROM a\rRUN true'],
  [{}, /Containerfile:2: .* modelled/, 'FROM a\nENV A=${B#x}\nRUN true'],
  [{}, /Containerfile:2: .* lacks a closing '/, "FROM a\nARG A='x\nRUN true"],
])('%j is refused', async (script, message, text) => {
  const { exitCode, all } = await run([[script, '']], text);
  expect(all).toMatch(message);
  expect(exitCode).not.toBe(0);
});
