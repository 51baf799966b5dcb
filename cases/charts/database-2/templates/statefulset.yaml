{{- $tags := .Files.Get "versions.yaml" | fromYaml }}
{{- $tag := get $tags (required "version is required" .Values.version) | required "version is not a supported line" }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.cluster.replicas }}
  serviceName: {{ .Release.Name }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: database
          image: registry.example/database:{{ $tag }}
