script: ../migrations/3
stamp: configmap/platform/schema-version
attention: example.com/migration-3-needs-attention
state: [fixtures/fleet.yaml, stamp: '3']
cases:
  - name: databases are found by label, chartRef or chart name, and the odd ones are reported
    expect:
      stamp: '4'
      objects:
        hr/tenant-a/db: { $.spec.values: { version: v7.1, cluster: { replicas: 5 } } }
        hr/tenant-b/db: { $.spec.values.version: v7.3, $.spec.values.cluster.version: { absent: true } }
        hr/tenant-c/db: { $.spec.values.version: v7.1 }
        cm/platform/schema-version: { "$.metadata.labels['example.com/no-delete']": 'true' }
      untouched: [hr/tenant-b/cache, hr/tenant-a/broken, hr/tenant-b/float, hr/tenant-b/old, hr/tenant-c/blank]
      attention:
        exactly:
          - tenant-a/broken=values-not-a-map
          - tenant-a/new=7.4.3->7.4.1
          - tenant-b/float=float-version:7.3
          - tenant-b/old=unsupported:"6.3.25"
          - tenant-c/blank=version-null
          - tenant-c/custom=inert-image
          - tenant-c/db=7.1.57->7.1.67
      calls: [{ verb: patch, times: 5, before: { verb: apply, payload: { data: { version: '4' } } } }]

  - name: values of <values> are reported and the others still migrate
    each: [{ values: broken }, { values: false }, { values: 7.3 }, { values: [a] }]
    state:
      - stamp: '3'
      - { release: tenant-a/db, chart: database, values: { cluster: { version: 7.1.67 } } }
      - { release: tenant-b/odd, chart: database, values: <values> }
    expect:
      stamp: '4'
      warnings: { exactly: [tenant-b/odd] }
      attention: { exactly: [tenant-b/odd=values-not-a-map] }
      calls: [{ verb: patch, object: hr/tenant-b/odd, times: 0 }]
      objects:
        hr/tenant-a/db: { $.spec.values.version: v7.1 }
    red:
      - name: 'a: values that are no map abort jq'
        replace: if is_map | not then
        with: if . == false then
        fails: Cannot index string
      - name: 'b: false passes through // as absent'
        replace: "| .spec.values\n"
        with: "| (.spec.values // {})\n"
        fails: tenant-b/odd=values-not-a-map

  - name: <values> is left alone and reported as <note>
    each:
      - { values: { cluster: { version: 7.1 } }, note: 'float-version:7.1' }
      - { values: { cluster: { version: 7.2.0 } }, note: 'unsupported:"7.2.0"' }
      - { values: { cluster: { version: false } }, note: 'unsupported:false' }
      - { values: { cluster: small }, note: cluster-not-a-map }
      - { values: { version: null, cluster: { version: 7.1.67 } }, note: version-null }
      - { values: { version: v7.4, cluster: { version: 7.1.67 } }, note: version-already-set }
      - { values: { image: { tag: nightly } }, note: inert-image }
    state: [stamp: '3', { release: tenant-a/db, chart: database, values: <values> }]
    expect:
      stamp: '4'
      warnings: [tenant-a/db]
      attention: { exactly: [tenant-a/db=<note>] }
      untouched: [hr/tenant-a/db]
    red:
      - name: 'c: a float version drops out of the plan'
        replace: '{note: "float-version:\($old)"}'
        with: empty
        fails: tenant-a/db=float-version

  - name: <values> needs no attention
    each:
      - values: null
      - values: { version: v7.4 }
      - values: { version: v7.4, cluster: { version: 7.4.1 } }
      - values: { image: { repository: '', tag: null } }
    state: [stamp: '3', { release: tenant-a/db, chart: database, values: <values> }]
    expect: { stamp: '4', warnings: none, attention: none }

  - name: a version that someone changes meanwhile is kept
    state:
      - stamp: '3'
      - { release: tenant-a/db, chart: database, values: { version: v7.3, cluster: { version: 7.3.63 } } }
    reactions: [{ before: { verb: patch }, patch: { spec: { values: { version: v7.4 } } } }]
    expect:
      stamp: '4'
      objects:
        hr/tenant-a/db: { $.spec.values: { version: v7.4, cluster: {} } }

  - name: a retry still reports what the first attempt saw
    attempts:
      - faults: [{ call: { verb: patch, object: hr/tenant-c/db }, error: unavailable }]
        expect: { exit: nonzero, stamp: '3', stdout: Moving tenant-c/db }
      - expect: { stamp: '4', attention: ['tenant-a/new=7.4.3->7.4.1', 'tenant-c/db=7.1.57->7.1.67'] }
    red:
      - name: 'd: a retry skips the releases already carried'
        replace: $moved | strings | patch_level
        with: empty
        fails: tenant-a/new=7.4.3->7.4.1

  - name: a failed <verb> of <object> holds the stamp back
    each: [{ verb: get, object: hr }, { verb: get, object: cm }, { verb: apply, object: cm }]
    faults: [{ call: { verb: <verb>, object: <object> }, error: unavailable }]
    expect: { exit: nonzero, stamp: '3', untouched: all }

  - name: a stamp that cannot be written fails the migration
    faults: [{ call: { verb: apply, payload: { data: { version: '4' } } }, error: unavailable }]
    expect: { exit: nonzero, stamp: '3' }

  - name: near the size limit, the annotation counts the rest and the log names them all
    each:
      - { filler: 130970, kept: [tenant-a/broken, tenant-a/new, tenant-b/float, and 4 more] }
      - { filler: 131020, kept: [and 7 more] }
    attempts:
      - script: # leaves about 200 or 100 bytes of the 256 KiB
          inline: |
            for key in a b; do
              kubectl annotate configmap schema-version -n platform "$key=$(printf '%0<filler>d' 0)"
            done
      - expect:
          stamp: '4'
          attention: { exactly: <kept> }
          warnings: [tenant-a/broken, tenant-b/old, tenant-c/db]
