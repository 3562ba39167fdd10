# docs/operate/monitoring.md says what to do about each. Without the Prometheus operator: sed '1,/^spec:/d' alerts.yaml >rules.yaml
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: warpline
spec:
  groups:
    - name: warpline-health
      rules:
        - alert: WarplineDown
          expr: max by (namespace) (up{job="warpline"}) == 0 or absent(up{job="warpline"})
          for: 3m
          labels: {severity: critical}
          annotations:
            summary: No replica answers.

        - alert: WarplineReplicaDown
          expr: up{job="warpline"} == 0 and on (namespace) up{job="warpline"} == 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} does not answer."

        - alert: WarplineRestarting
          expr: changes(process_start_time_seconds{job="warpline"}[30m]) >= 2
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} has restarted {{ $value }} times in 30 minutes."

        # The process exits soon after, so one sample has to be enough.
        - alert: WarplineDeviceFailed
          expr: min_over_time(warpline_device_up[15m]) == 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.device }} of {{ $labels.instance }} has failed."

        # A card that fails its self-test at start-up is left out, and the process goes on without it.
        - alert: WarplineDeviceMissing
          expr: |
            (max_over_time(warpline_device_up{device=~"gpu.*"}[1h]) unless warpline_device_up)
              and on (namespace, instance) warpline_device_up
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} runs without {{ $labels.device }}, which it had within the last hour."

        - alert: WarplineDependencyDown
          expr: min by (namespace, dependency) (warpline_dependency_up) == 0
          for: 3m
          labels: {severity: critical}
          annotations:
            summary: "The dependency {{ $labels.dependency }} is down."

        - alert: WarplineInternalErrors
          expr: |
            sum by (namespace) (increase(warpline_job_failures_total{reason="internal"}[15m]))
              + sum by (namespace) (increase(warpline_rejections_total{reason="internal"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: Jobs have met internal errors in the last 15 minutes.

    - name: warpline-capacity
      rules:
        - alert: WarplineOverloaded
          expr: |
            sum by (namespace) (rate(warpline_rejections_total{reason="overloaded"}[5m]))
              / (sum by (namespace) (rate(warpline_jobs_accepted_total[5m])) + sum by (namespace) (rate(warpline_rejections_total[5m])))
              > 0.05
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value | humanizePercentage }} of jobs are refused for lack of room."

        - alert: WarplineQueueSlow
          expr: histogram_quantile(0.95, sum by (namespace, le) (rate(warpline_job_phase_seconds_bucket{phase="queue"}[5m]))) > 2.5
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: More than one job in twenty waits over 2.5 seconds for a device.

        - alert: WarplineAsyncBacklog
          expr: max by (namespace) (warpline_async_waiting_jobs) > 1000
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} asynchronous jobs wait in the store."

        # A series with no tenant, or with the tenant other, is a sum over many.
        - alert: WarplineTenantNearQuota
          expr: |
            max by (namespace, tenant) (warpline_stored_bytes{tenant!~"|other"} / ignoring (tenant) group_left warpline_stored_limit_bytes)
              > 0.9
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "The tensors of {{ $labels.tenant }} take {{ $value | humanizePercentage }} of its quota."

        - alert: WarplineStorageFull
          expr: sum by (namespace, instance) (increase(warpline_rejections_total{reason="insufficient-storage"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} has refused work for lack of storage."

    - name: warpline-gpus
      rules:
        - alert: WarplineGpuHot
          expr: warpline_gpu_temperature_celsius > 85
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.device }} of {{ $labels.instance }} is at {{ $value }} °C."

        - alert: WarplineGpuMemoryFull
          expr: warpline_gpu_memory_used_bytes / warpline_gpu_memory_total_bytes > 0.95
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The memory of {{ $labels.device }} of {{ $labels.instance }} is {{ $value | humanizePercentage }} full."

    # Every replica reports the whole group's lag, hence max.
    - name: warpline-kafka
      rules:
        - alert: WarplineKafkaFallingBehind
          expr: |
            max by (namespace) (warpline_kafka_lag_records) > 100000
              and max by (namespace) (warpline_kafka_lag_records) >= max by (namespace) (warpline_kafka_lag_records offset 10m)
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The lag is {{ $value | humanize }} records, and is not shrinking.

        # The lag is NaN only while the dependency kafka is down, which has its own alert.
        - alert: WarplineKafkaStalled
          expr: |
            max by (namespace) (warpline_kafka_lag_records) > 0
              unless sum by (namespace) (rate(warpline_jobs_total{source="kafka"}[5m])) > 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: Records are waiting, and none is being answered.

        # A replica may find the loss before its first scrape, and then there is no increase to see.
        - alert: WarplineKafkaRecordsDeleted
          expr: |
            sum by (namespace) (
              increase(warpline_kafka_records_deleted_total[15m]) > 0
                or (warpline_kafka_records_deleted_total > 0 unless warpline_kafka_records_deleted_total offset 15m)
            )
          labels: {severity: critical}
          annotations:
            summary: Records were deleted from the jobs topic before they were consumed.

        - alert: WarplineDeadLettersRefused
          expr: sum by (namespace) (increase(warpline_kafka_dead_letters_refused_total[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: The dead-letter topic has refused the records of failed jobs.

        - alert: WarplineRepliesRefused
          expr: sum by (namespace) (increase(warpline_kafka_replies_refused_total[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: Reply topics have refused results, which went to the results topic instead.

    # Every replica reports a stream's whole lag, hence max. Without the metrics key all streams are one series, which has no name.
    - name: warpline-streams
      rules:
        - alert: WarplineStreamFailing
          expr: max by (namespace, tenant, stream) (warpline_stream_failing) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "A stream cannot go on{{ with $labels.stream }}: {{ . }}{{ end }}."

        # Streams differ too much in their rates for one number of records, so the lag must be over a minute's work.
        - alert: WarplineStreamFallingBehind
          expr: |
            max by (namespace, tenant, stream) (warpline_stream_lag_records)
                > max by (namespace, tenant, stream) (warpline_stream_lag_records offset 10m)
              and max by (namespace, tenant, stream) (warpline_stream_lag_records)
                > 60 * sum by (namespace, tenant, stream) (rate(warpline_stream_records_total[5m]))
              unless max by (namespace, tenant, stream) (warpline_stream_paused) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "A stream's lag has grown to {{ $value | humanize }} records{{ with $labels.stream }}: {{ . }}{{ end }}."

        # In these two, a new stream may have counted before its first scrape, and then there is no increase to see.
        - alert: WarplineStreamDeadLetters
          expr: |
            sum by (namespace, tenant, stream, code) (
              increase(warpline_stream_dead_letters_total[15m]) > 0
                or (warpline_stream_dead_letters_total > 0 unless warpline_stream_dead_letters_total offset 15m)
            )
          labels: {severity: warning}
          annotations:
            summary: "A stream has refused records as {{ $labels.code }}{{ with $labels.stream }}: {{ . }}{{ end }}."

        - alert: WarplineStreamMissedRecords
          expr: |
            sum by (namespace, tenant, stream) (
              increase(warpline_stream_missed_records_total[15m]) > 0
                or (warpline_stream_missed_records_total > 0 unless warpline_stream_missed_records_total offset 15m)
            )
          labels: {severity: critical}
          annotations:
            summary: "Records were deleted before a stream had read them{{ with $labels.stream }}: {{ . }}{{ end }}."

        # A tenant's streams share their room, so several can fill it while each is far from its own limit.
        - alert: WarplineStreamStateNearLimit
          expr: |
            max by (namespace, tenant) (
              sum without (stream) (warpline_stream_state_bytes) / max without (stream) (warpline_stream_state_limit_bytes)
            ) > 0.9
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "A tenant's streams hold {{ $value | humanizePercentage }} of the state that one may{{ with $labels.tenant }}: {{ . }}{{ end }}."
