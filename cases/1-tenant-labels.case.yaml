script: ../migrations/1
stamp: configmap/platform/schema-version
state: [fixtures/fleet.yaml]
cases:
  - name: every tenant namespace is labelled, and no other
    expect:
      stamp: '2'
      objects:
        ns/tenant-*: { "$.metadata.labels['example.com/tenant']": 'true' }
      untouched: [ns/platform, hr]

  - name: a label that was set otherwise is put right
    state:
      - stamp: '1'
      - { apiVersion: v1, kind: Namespace, metadata: { name: tenant-a, labels: { example.com/tenant: 'no' } } }
    expect:
      objects:
        ns/tenant-a: { "$.metadata.labels['example.com/tenant']": 'true' }

  - name: a failed <verb> holds the stamp back
    each: [{ verb: get }, { verb: label }, { verb: apply }]
    faults: [{ call: { verb: <verb> }, error: unavailable }]
    expect: { exit: nonzero, stamp: '1' }
