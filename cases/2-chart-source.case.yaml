script: ../migrations/2
stamp: configmap/platform/schema-version
state: [fixtures/fleet.yaml, stamp: '2']
cases:
  - name: only releases on legacy-charts are pointed at charts
    expect:
      stamp: '3'
      objects:
        hr/tenant-c/db: { $.spec.chart.spec.sourceRef: { kind: HelmRepository, name: charts } }
      changed: { exactly: [hr/tenant-b/cache, hr/tenant-c/db, cm/platform/schema-version] }

  - name: after a failed <verb>, a retry finishes the job
    each: [{ verb: get }, { verb: patch }, { verb: apply }]
    attempts:
      - faults: [{ call: { verb: <verb> }, error: timeout }]
        expect: { exit: nonzero, stamp: '2' }
      - expect:
          stamp: '3'
          objects:
            hr/tenant-b/cache: { $.spec.chart.spec.sourceRef.name: charts }
