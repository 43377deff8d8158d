apiVersion: batch/v1
kind: CronJob
metadata:
  name: olmcompat-check
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      # A held upgrade fails the Job, and its log says why. The next run tries again.
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: olmcompat-check
          restartPolicy: Never
          containers:
            - name: check
              # Built from the Containerfile beside this file.
              image: registry.example.com/olmcompat:latest
              args: [check, /matrix/matrix.yaml, "--releases=$(RELEASES)", --approve]
              env:
                - name: RELEASES
                  valueFrom:
                    configMapKeyRef: {name: olmcompat-matrix, key: releases}
              volumeMounts:
                - {name: matrix, mountPath: /matrix, readOnly: true}
              resources:
                requests: {cpu: 10m, memory: 64Mi}
                limits: {memory: 512Mi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
          volumes:
            - name: matrix
              configMap: {name: olmcompat-matrix}
