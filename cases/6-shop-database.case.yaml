script: ../migrations/6
stamp: configmap/platform/schema-version
state: [fixtures/shop.yaml]
charts: { old: charts/shop-1, new: charts/shop-2 }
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

  - name: without the migration, the new chart takes the database and its claims with it
    needs: [helm]
    upgrade: true
    expect: { lost: [pvc/shop/db-1, pvc/shop/db-2], objects: { cluster/shop/db: absent } }

  - name: with it, the upgrade loses nothing
    needs: [helm]
    attempts:
      - expect: { stamp: '7' }
      - upgrade: true
        expect: { lost: none, untouched: [cluster/shop/db] }
    red:
      - name: the policy is misspelt
        replace: resource-policy=keep
        with: resource_policy=keep
        fails: PersistentVolumeClaim/shop/db-1 is lost
