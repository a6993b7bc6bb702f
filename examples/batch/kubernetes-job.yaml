# A dry run. The image needs tfrewrite, git and gh, and the claim must be ReadWriteMany. A pod succeeds if it wrote its
# report, so that one repository's error does not fail the Job. Afterwards, run:
#   tfrewrite batch --merge /reports/shard-* --out /reports/all
apiVersion: batch/v1
kind: Job
metadata:
  name: tfrewrite
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: tfrewrite
          image: registry.example.com/tfrewrite:REVISION
          command: [sh, -ec]
          args:
            - |
              gh auth setup-git
              shard=$((JOB_COMPLETION_INDEX + 1))
              rm -f "/reports/shard-$shard/report.json"
              tfrewrite batch --from /list/repos.txt --shard "$shard/3" --jobs 4 \
                --workdir /tmp/clones --out "/reports/shard-$shard" || test -f "/reports/shard-$shard/report.json"
          env:
            - name: GH_TOKEN
              valueFrom:
                secretKeyRef: { name: tfrewrite, key: token }
          volumeMounts:
            - { name: list, mountPath: /list }
            - { name: reports, mountPath: /reports }
      volumes:
        - name: list
          configMap: { name: tfrewrite-repos }
        - name: reports
          persistentVolumeClaim: { claimName: tfrewrite-reports }
