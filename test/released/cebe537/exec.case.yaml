# This expects what the run did. To make it the test of a fix, change `expect` to what it should do.
version: 1
cases:
  - name: m/1
    script:
      command:
      - m/1
    cwd: ./
    stamp: configmap/system/version
    attention: example.com/attention
    clock: "2026-12-26T07:33:12.000Z"
    expect:
      attention:
        exactly:
        - shop/db
      changed:
        exactly:
        - ConfigMap/system/version
        - HelmRelease.helm.toolkit.fluxcd.io/shop/db
        - Secret/shop/old
      exit: 0
      objects:
        ConfigMap/system/version:
          $.data.version: "2"
          $.metadata.annotations['example.com/attention']: shop/db
        HelmRelease.helm.toolkit.fluxcd.io/shop/db:
          $.metadata.labels.tier: app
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
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata:
        finalizers:
        - finalizers.fluxcd.io
        labels:
          app: db
        name: db
        namespace: shop
      spec:
        interval: 5m
        values:
          big: 1152921504606846977
          float: 7.1
          list:
          - 1
          - a: false
          "on": "yes"
          text: "7.10"
          words: |-
            größe <&>
            line
      status:
        observedGeneration: 1
    - apiVersion: v1
      data:
        password: c2VzYW1l
      kind: Secret
      metadata:
        name: old
        namespace: shop
    - apiVersion: v1
      data:
        password: b3Blbi1zZXNhbWU=
      kind: Secret
      metadata:
        name: login
        namespace: shop
