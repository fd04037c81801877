apiVersion: batch/v1
kind: Job
metadata: {name: selector}
spec:
  selector: {matchLabels: {app: shop}}  # error forbidden-field
  backoffLimitPerIndex: 1  # error forbidden-field
  template:
    metadata: {labels: {app: shop, job-name: other}}  # error forbidden-field
    spec:  # error missing-field
      containers: [{name: task, image: shop:1.0}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed.job}  # error invalid-name
spec:
  completionMode: Indexed
  completions: 5
  backoffLimitPerIndex: 1
  maxFailedIndexes: 6  # error out-of-range
  podReplacementPolicy: TerminatingOrFailed  # error invalid-value
  successPolicy:
    rules:
      - {succeededIndexes: "0,2-3", succeededCount: 4}  # error out-of-range
      - {succeededIndexes: "0-5"}  # error invalid-value
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
      - {action: FailIndex, onExitCodes: {operator: In, values: [2, 1]}}  # error invalid-value
      - {action: Count, onExitCodes: {containerName: other, operator: NotIn, values: [0]}}  # error undefined-name
  template:
    spec:
      restartPolicy: OnFailure  # error invalid-value
      containers: [{name: task, image: shop:1.0}]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: a-name-of-fifty-three-characters-which-is-one-too-big  # error invalid-name
spec:
  schedule: 0 0 * * 7  # error invalid-format
  timeZone: Paris  # error invalid-value
  concurrencyPolicy: forbid  # error invalid-enum-value
  jobTemplate:
    spec:  # error missing-field
      completionMode: Indexed
      template:
        spec:
          restartPolicy: Never
          containers: [{name: task, image: shop:1.0}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: zoned}
spec:
  schedule: CRON_TZ=Europe/Paris 0 0 * * *  # error invalid-format
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: task, image: shop:1.0}]
