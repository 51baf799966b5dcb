script: ../migrations/5
stamp: configmap/platform/schema-version
state:
  - stamp: '5'
  - helm: platform/metrics-agent
    manifest: [{ apiVersion: v1, kind: ConfigMap, metadata: { name: agent-settings } }]
  - helm: platform/metrics-agent-next
cases:
  - name: helm <helm> uninstalls the agent, once
    each: [{ helm: 3 }, { helm: 4 }]
    helmVersion: <helm>
    attempts:
      - expect:
          stamp: '6'
          objects: { cm/platform/agent-settings: absent }
          calls: [{ verb: uninstall, object: release/platform/metrics-agent-next, times: 0 }]
      - expect: { calls: [{ verb: uninstall, times: 0 }], untouched: all }

  - name: a failed <verb> holds the stamp back
    each: [{ verb: list }, { verb: uninstall }, { verb: apply }]
    faults: [{ call: { verb: <verb> }, error: unavailable }]
    expect: { exit: nonzero, stamp: '5' }
