script: ../migrations/4
stamp: configmap/platform/schema-version
state: [fixtures/fleet.yaml, stamp: '4']
cases:
  - name: a dashboard is suspended before it is deleted
    expect:
      stamp: '5'
      calls: [{ verb: patch, payload: { spec: { suspend: true } }, before: { verb: delete } }]
      objects: { hr/tenant-c/dashboard: absent }
      changed: { exactly: [hr/tenant-c/dashboard, cm/platform/schema-version] }

  - name: it does not wait for Flux to let go
    state:
      - stamp: '4'
      - { release: tenant-a/dashboard, labels: { example.com/app: dashboard }, finalizers: [finalizers.fluxcd.io] }
    expect:
      stamp: '5'
      objects:
        hr/tenant-a/dashboard: { $.spec.suspend: true, $.metadata.deletionTimestamp: { present: true } }

  - name: after a failed <verb>, the dashboard is still there
    each: [{ verb: get }, { verb: patch }, { verb: delete }]
    faults: [{ call: { verb: <verb> }, error: forbidden }]
    expect: { exit: nonzero, stamp: '4', objects: { hr/tenant-c/dashboard: present } }

  - name: a stamp that cannot be written fails the migration
    faults: [{ call: { verb: apply }, error: unavailable }]
    expect: { exit: nonzero, stamp: '4' }
