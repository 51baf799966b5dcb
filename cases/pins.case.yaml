cases:
  - name: migration 3 and the database chart have the same tag for each line
    pins:
      - { file: ../migrations/3, match: '"(?<key>v[\d.]+)": "(?<value>[^"]*)"' }
      - { file: charts/database-2/versions.yaml, path: $ }
    red:
      - name: the chart moves a line on
        file: charts/database-2/versions.yaml
        replace: 7.3.63
        with: 7.3.69
        fails: disagree on v7.3
      - name: the chart gains a line
        file: charts/database-2/versions.yaml
        replace: 'v7.4: 7.4.1'
        with: "v7.4: 7.4.1\nv8.0: 8.0.0"
        fails: 'migrations/3: missing'

  - name: the platform chart's target is what the last migration stamps
    pins:
      - { file: charts/platform/values.yaml, path: $.migrations.targetVersion }
      - { file: '../migrations/[0-9]*', last: true, match: '^stamp (\d+)$' }
    red:
      - name: the target stays behind, so the last migration never runs
        file: charts/platform/values.yaml
        replace: 'targetVersion: 7'
        with: 'targetVersion: 6'
        fails: the pins disagree
