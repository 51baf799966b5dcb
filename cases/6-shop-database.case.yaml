script: ../migrations/6
stamp: configmap/platform/schema-version
state: [fixtures/shop.yaml]
cases:
  - name: only the database of a shop is marked
    state:
      - fixtures/shop.yaml
      - { apiVersion: db.example.com/v1, kind: Cluster, metadata: { namespace: shop, name: reports } }
    expect:
      stamp: '7'
      objects: { cluster/shop/db: { "$.metadata.annotations['helm.sh/resource-policy']": keep } }
      changed: { exactly: [cluster/shop/db, cm/platform/schema-version] }

  - name: a failed <verb> holds the stamp back
    each: [{ verb: get }, { verb: annotate }, { verb: apply }]
    faults: [{ call: { verb: <verb> }, error: unavailable }]
    expect: { exit: nonzero, stamp: '6' }
