script: reconcile.sh
env: { STATE: $SEATRIAL_FILES }
# A docker whose whole state is the file `containers`, so that cases can check effects and not only calls.
stubs:
  - { call: { command: docker, args: [compose, ps] }, reply: { run: cat "$STATE/containers" } }
  - { call: { command: docker, args: [compose, up] }, reply: { run: printf running >"$STATE/containers" } }
  - { call: { command: docker, args: [compose, stop] }, reply: { run: printf exited >"$STATE/containers" } }
  - { call: { command: docker, args: [compose, down] }, reply: { run: 'true >"$STATE/containers"' } }
cases:
  - name: desired <desired>, containers "<before>" become "<after>"
    each:
      - { desired: running, before: running, after: running, calls: 1 }
      - { desired: running, before: exited, after: running, calls: 2 }
      - { desired: running, before: '', after: running, calls: 2 }
      - { desired: stopped, before: running, after: exited, calls: 2 }
      - { desired: stopped, before: exited, after: exited, calls: 1 }
      - { desired: stopped, before: '', after: '', calls: 1 }
    files: { desired: <desired>, containers: <before>, config: a, applied: a }
    expect:
      files: { containers: { exactly: <after> } }
      calls: [{ command: docker, times: <calls> }]
    red:
      - name: a stopped app is started at boot
        replace: "  exit 0\n"
        with: ''
        fails: 'expected: "exited"; actual: "running"'

  - name: desired absent, containers "<before>" become "<after>"
    each:
      - { before: running, after: running, calls: 1 }
      - { before: exited, after: running, calls: 2 }
      - { before: '', after: '', calls: 1 }
    files: { containers: <before>, config: a, applied: a }
    expect:
      files: { containers: { exactly: <after> } }
      calls: [{ command: docker, times: <calls> }]
    red:
      - { name: absent is read as running, replace: desired=unknown, with: desired=running, fails: 'actual: "running"' }
      - { name: absent is read as stopped, replace: desired=unknown, with: desired=stopped, fails: 'actual: "exited"' }

  - name: a new config restarts the app
    files: { desired: running, containers: running, config: b, applied: a }
    expect:
      files: { restarting: absent, containers: running, applied: b }
      calls: [{ command: docker, args: [compose, down], before: { command: docker, args: [compose, up] } }]

  - name: a failed docker compose <verb> fails the boot, and the new config is not recorded as applied
    each:
      - { verb: ps, desired: running }
      - { verb: down, desired: running }
      - { verb: up, desired: running }
      - { verb: stop, desired: stopped }
    files: { desired: <desired>, containers: running, config: b, applied: a }
    faults: [{ call: { command: docker, args: [compose, <verb>] }, message: the daemon is not running }]
    expect: { exit: 1, files: { applied: a } }

  - name: killed after the stop, the next boot restarts the app, once
    files: { containers: running, config: b, applied: a }
    attempts:
      - faults: [{ call: { command: docker, args: [compose, down] }, kill: after }]
        expect: { exit: 137, files: { restarting: present, containers: none } }
      - expect:
          files: { restarting: absent, containers: running, applied: b }
          calls: [{ command: docker, args: [compose, up], times: 1 }]
      - expect: { calls: { exactly: [{ command: docker, args: [compose, ps] }] } }
    red:
      - name: the marker is written after the stop
        edits:
          - { replace: "  touch \"$STATE/restarting\"\n", with: '' }
          - { replace: "compose down\n", with: "compose down\n  touch \"$STATE/restarting\"\n" }
        fails: the file restarting is absent
