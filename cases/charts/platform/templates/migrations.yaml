apiVersion: batch/v1
kind: Job
metadata:
  name: migrations
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: migrations
      containers:
        - name: migrations
          image: {{ .Values.migrations.image }}
          command: [/migrations/run.sh]
          env:
            - name: TARGET_VERSION
              value: {{ .Values.migrations.targetVersion | quote }}
