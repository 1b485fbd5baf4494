apiVersion: batch/v1
kind: Job
metadata: {name: bulk}
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  # A shard that is tried again goes on from its last whole line.
  backoffLimitPerIndex: 5
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      # A bad file, a bad bundle or some bad notes: another try would end the same way.
      - action: FailIndex
        onExitCodes: {operator: In, values: [2, 3, 4]}
  template:
    metadata: {labels: {role: bulk}}
    spec:
      restartPolicy: Never
      securityContext: {runAsUser: 10001, fsGroup: 10001}
      containers:
        - name: dxlens
          image: dxlens
          args: [predict, --shard, $(JOB_COMPLETION_INDEX)/N, --model, /bundle,
                 --out, /data/results, /data/notes.parquet]
          resources:
            requests: {cpu: 2, memory: 1Gi}
            limits: {cpu: 2, memory: 4Gi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: notes, mountPath: /data}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
        - {name: notes, persistentVolumeClaim: {claimName: notes}}
