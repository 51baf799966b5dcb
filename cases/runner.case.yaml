script: ../migrations/run.sh
stamp: configmap/platform/schema-version
attention: example.com/migration-3-needs-attention
state: [fixtures/fleet.yaml]
env: { TARGET_VERSION: 7 }
cases:
  - name: the whole chain runs, and a second upgrade does nothing
    attempts:
      - expect: { stamp: '7', attention: [tenant-a/broken], stdout: The schema is at version 7 }
      - expect: { calls: { exactly: [{ verb: get, object: cm/platform/schema-version }] } }

  - name: it starts at the stamp and stops at the target
    state: [fixtures/fleet.yaml, stamp: '2']
    env: { TARGET_VERSION: 3 }
    expect: { stamp: '3', stdout: { includes: Running migration 2, excludes: [migration 1, migration 3] } }

  - name: it stops at a failed migration
    faults: [{ call: { verb: patch }, error: unavailable }]
    expect: { exit: 1, stamp: '2', stderr: migration 2 failed }

  - name: it stops at a missing migration
    state: [stamp: '6']
    env: { TARGET_VERSION: 8 }
    expect: { exit: 1, stamp: '7', stderr: migration 7 is missing }

  - name: it stops at a migration that did not stamp
    stubs: [{ call: { verb: apply }, stdin: true }]
    expect: { exit: 1, stamp: '1', stderr: migration 1 left the stamp at 1 }

  - name: it stops when read <nth> of the stamp fails
    each: [{ nth: 1 }, { nth: 2 }]
    faults: [{ call: { verb: get, object: cm }, nth: <nth>, error: unavailable }]
    expect: { exit: 1, stdout: { excludes: migration 2 }, stderr: { excludes: ERROR } }

  - name: it refuses a stamp of "<stamp>" with a target of "<target>"
    each: [{ stamp: '', target: '6' }, { stamp: '1', target: '' }]
    state: [stamp: <stamp>]
    env: { TARGET_VERSION: <target> }
    expect: { exit: 1, stderr: must be a number, untouched: all }
