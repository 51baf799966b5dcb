# When `kubectl delete secret old -n shop` fails with a transient error, the script exits 0 and stamps with a state unlike that of a clean run (+ Secret/shop/old).
version: 1
cases:
  - name: 'fault: `kubectl delete secret old -n shop` fails with a transient error'
    script:
      command:
      - m/1
    cwd: ./
    stamp: configmap/system/version
    attention: example.com/attention
    attempts:
    - expect:
        anyOf:
        - stamp: "1"
        - objects:
            Secret/shop/old: absent
          stamp: "2"
        exit: any
      faults:
      - call:
          object: secrets/shop/old
          verb: delete
        error: unavailable
        optional: true
    - expect:
        exit: 0
        objects:
          Secret/shop/old: absent
        stamp: "2"
    state:
    - apiVersion: v1
      data:
        version: "1"
      kind: ConfigMap
      metadata:
        name: version
        namespace: system
    - apiVersion: v1
      data:
        password: c2VzYW1l
      kind: Secret
      metadata:
        name: old
        namespace: shop
