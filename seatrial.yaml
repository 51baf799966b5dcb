# yaml-language-server: $schema=dist/project.schema.json
migrations: migrations
state: [cases/fixtures/fleet.yaml, cases/fixtures/secrets.yaml]
stamp: configmap/platform/schema-version
attention: example.com/migration-3-needs-attention
