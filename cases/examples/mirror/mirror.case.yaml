cases:
  - name: the mirror has each role's image, at the role's default tag
    pins:
      - { file: images.yaml, path: '$.images[*]', match: '/(?<key>[^/:]+):(?<value>.+)$' }
      - { file: roles/*/defaults/main.yml, path: $.image, key: $.name, value: $.tag }
    red:
      - name: a tag falls behind, and both places are named
        file: images.yaml
        replace: proxy:1.11.1
        with: proxy:1.10.4
        fails: ['images.yaml:4: "1.10.4"', 'roles/proxy/defaults/main.yml:3: "1.11.1"']
      - name: a role's image is not mirrored
        file: images.yaml
        replace: "  - registry.example/cache:7.2.0\n"
        with: ''
        fails: [disagree on cache, 'images.yaml: missing']
