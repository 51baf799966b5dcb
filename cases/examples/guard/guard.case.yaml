cases:
  - name: image "<image>", version "<version>" read from "<read>", built from "<built>"
    each:
      - { image: client, version: 2.1.0, read: stable, built: stable, exit: 0, says: The tags agree }
      - { image: client, version: 2.1.0, read: stable, built: nightly, exit: 1, says: "but this build uses 'nightly'" }
      - { image: client, version: 2.1.0, read: '', built: stable, exit: 1, says: "was read from tag ''" }
      - { image: '', version: 2.1.0, read: stable, built: nightly, exit: 0, says: No client image }
      - { image: client, version: '', read: stable, built: nightly, exit: 0, says: No version is claimed }
      # Two blanks agree. This row is here so that changing that is a decision.
      - { image: client, version: 2.1.0, read: '', built: '', exit: 0, says: The tags agree }
    script:
      containerfile: Containerfile
      stage: app
      buildArgs: { CLIENT_IMAGE: <image>, VERSION: <version>, VERSION_TAG: <read>, BUILD_TAG: <built> }
    expect: { exit: <exit>, output: <says> }
    red:
      - name: the stage does not declare CLIENT_IMAGE again, so the guard lets every build through
        replace: "AS app\nARG CLIENT_IMAGE\n"
        with: "AS app\n"
        fails: 'expected: 1; actual: 0'
      - name: the stage does not declare BUILD_TAG again
        replace: "ARG BUILD_TAG\n"
        with: ''
        fails: but this build uses ''
