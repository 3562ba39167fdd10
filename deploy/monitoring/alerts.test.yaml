# For promtool, with rules.yaml made as alerts.yaml says. Each alert is seen both silent and firing. Samples are a minute apart.
rule_files: [rules.yaml]

tests:
  - name: all replicas of one installation are down
    interval: 1m
    input_series:
      - {series: 'up{job="warpline", namespace="down", instance="a"}', values: 0x20}
      - {series: 'up{job="warpline", namespace="degraded", instance="b"}', values: 0x20}
      - {series: 'up{job="warpline", namespace="degraded", instance="c"}', values: 1x20}
    alert_rule_test:
      - {alertname: WarplineDown, eval_time: 2m}
      - alertname: WarplineDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: down}
            exp_annotations: {summary: No replica answers.}
      - {alertname: WarplineReplicaDown, eval_time: 9m}
      - alertname: WarplineReplicaDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: warpline, namespace: degraded, instance: b}
            exp_annotations: {summary: b does not answer.}

  - name: there is no target at all
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x5}
    alert_rule_test:
      - alertname: WarplineDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: warpline}
            exp_annotations: {summary: No replica answers.}

  - name: one restart is not a loop
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="warpline", instance="a"}', values: 0x4 300x4 600x40}
      - {series: 'process_start_time_seconds{job="other", instance="b"}', values: 0+60x50}
    alert_rule_test:
      - {alertname: WarplineRestarting, eval_time: 9m}
      - alertname: WarplineRestarting
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: warpline, instance: a}
            exp_annotations: {summary: a has restarted 2 times in 30 minutes.}
      - {alertname: WarplineRestarting, eval_time: 45m}

  - name: a failed device is remembered after the restart
    interval: 1m
    input_series:
      - {series: 'warpline_device_up{instance="a", device="gpu:0"}', values: 1 1 0 1x20}
      - {series: 'warpline_device_up{instance="a", device="gpu:1"}', values: 1x23}
    alert_rule_test:
      - {alertname: WarplineDeviceFailed, eval_time: 1m}
      - alertname: WarplineDeviceFailed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: "gpu:0"}
            exp_annotations: {summary: "gpu:0 of a has failed."}
      - {alertname: WarplineDeviceFailed, eval_time: 20m}

  - name: a card is missed after a restart, and a replica that has gone is not
    interval: 1m
    input_series:
      - {series: 'warpline_device_up{instance="a", device="gpu:0"}', values: 1x90}
      - {series: 'warpline_device_up{instance="a", device="gpu:1"}', values: 1 1 1 stale}
      - {series: 'warpline_device_up{instance="b", device="gpu:0"}', values: 1 1 1 stale}
      - {series: 'warpline_device_up{instance="b", device="cpu"}', values: _ _ _ 1x87}
      - {series: 'warpline_device_up{instance="gone", device="gpu:0"}', values: 1 1 1 stale}
    alert_rule_test:
      - {alertname: WarplineDeviceMissing, eval_time: 7m}
      - alertname: WarplineDeviceMissing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: "gpu:1"}
            exp_annotations: {summary: "a runs without gpu:1, which it had within the last hour."}
          - exp_labels: {severity: warning, instance: b, device: "gpu:0"}
            exp_annotations: {summary: "b runs without gpu:0, which it had within the last hour."}
      - {alertname: WarplineDeviceMissing, eval_time: 70m}

  - name: every dependency raises the alert, and so a lag that cannot be measured does
    interval: 1m
    input_series:
      - {series: 'warpline_kafka_lag_records{instance="a"}', values: NaN+0x5}
      - {series: 'warpline_dependency_up{instance="a", dependency="kafka"}', values: 0x5}
      - {series: 'warpline_dependency_up{instance="a", dependency="kafka-results"}', values: 0x5}
      - {series: 'warpline_dependency_up{instance="a", dependency="payloads"}', values: 0x5}
      - {series: 'warpline_dependency_up{instance="a", dependency="oidc"}', values: 0x5}
      - {series: 'warpline_dependency_up{instance="a", dependency="api-keys-file"}', values: 0x5}
    alert_rule_test:
      - alertname: WarplineDependencyDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, dependency: kafka}
            exp_annotations: {summary: The dependency kafka is down.}
          - exp_labels: {severity: critical, dependency: kafka-results}
            exp_annotations: {summary: The dependency kafka-results is down.}
          - exp_labels: {severity: critical, dependency: payloads}
            exp_annotations: {summary: The dependency payloads is down.}
          - exp_labels: {severity: critical, dependency: oidc}
            exp_annotations: {summary: The dependency oidc is down.}
          - exp_labels: {severity: critical, dependency: api-keys-file}
            exp_annotations: {summary: The dependency api-keys-file is down.}

  - name: one replica loses the database, and the broker only blinks
    interval: 1m
    input_series:
      - {series: 'warpline_dependency_up{instance="a", dependency="database"}', values: 0x5}
      - {series: 'warpline_dependency_up{instance="b", dependency="database"}', values: 1x5}
      - {series: 'warpline_dependency_up{instance="a", dependency="kafka"}', values: 0 0 1 0 0 1}
    alert_rule_test:
      - {alertname: WarplineDependencyDown, eval_time: 2m}
      - alertname: WarplineDependencyDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, dependency: database}
            exp_annotations: {summary: The dependency database is down.}

  - name: an internal error counts before and after acceptance, and a client's does not
    interval: 1m
    input_series:
      - {series: 'warpline_job_failures_total{reason="singular"}', values: 0+100x40}
      - {series: 'warpline_job_failures_total{reason="internal"}', values: 0x4 1x35}
      - {series: 'warpline_rejections_total{reason="internal"}', values: 0x29 1x10}
    alert_rule_test:
      - {alertname: WarplineInternalErrors, eval_time: 4m}
      - alertname: WarplineInternalErrors
        eval_time: 5m
        exp_alerts: &internal
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Jobs have met internal errors in the last 15 minutes.}
      - {alertname: WarplineInternalErrors, eval_time: 25m}
      - {alertname: WarplineInternalErrors, eval_time: 30m, exp_alerts: *internal}

  - name: only a lasting share of 429s is overload
    interval: 1m
    input_series:
      - {series: 'warpline_jobs_accepted_total{namespace="full"}', values: 0+900x20}
      - {series: 'warpline_rejections_total{namespace="full", reason="overloaded"}', values: 0+100x20}
      - {series: 'warpline_jobs_accepted_total{namespace="busy"}', values: 0+500x20}
      - {series: 'warpline_rejections_total{namespace="busy", reason="overloaded"}', values: 0+40x20}
      - {series: 'warpline_rejections_total{namespace="busy", reason="malformed"}', values: 0+460x20}
      - {series: 'warpline_jobs_accepted_total{namespace="idle"}', values: 0x20}
      - {series: 'warpline_rejections_total{namespace="idle", reason="overloaded"}', values: 0x20}
    alert_rule_test:
      - {alertname: WarplineOverloaded, eval_time: 10m}
      - alertname: WarplineOverloaded
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: full}
            exp_annotations: {summary: 10% of jobs are refused for lack of room.}

  - name: long waits count, and long computations do not
    interval: 1m
    input_series:
      - {series: 'warpline_job_phase_seconds_bucket{namespace="slow", phase="queue", le="2.5"}', values: 0+90x20}
      - {series: 'warpline_job_phase_seconds_bucket{namespace="slow", phase="queue", le="10.0"}', values: 0+100x20}
      - {series: 'warpline_job_phase_seconds_bucket{namespace="slow", phase="queue", le="+Inf"}', values: 0+100x20}
      - {series: 'warpline_job_phase_seconds_bucket{namespace="heavy", phase="queue", le="2.5"}', values: 0+96x20}
      - {series: 'warpline_job_phase_seconds_bucket{namespace="heavy", phase="queue", le="10.0"}', values: 0+100x20}
      - {series: 'warpline_job_phase_seconds_bucket{namespace="heavy", phase="queue", le="+Inf"}', values: 0+100x20}
      - {series: 'warpline_job_phase_seconds_bucket{namespace="heavy", phase="compute", le="2.5"}', values: 0x20}
      - {series: 'warpline_job_phase_seconds_bucket{namespace="heavy", phase="compute", le="10.0"}', values: 0+100x20}
      - {series: 'warpline_job_phase_seconds_bucket{namespace="heavy", phase="compute", le="+Inf"}', values: 0+100x20}
    alert_rule_test:
      - {alertname: WarplineQueueSlow, eval_time: 15m}
      - alertname: WarplineQueueSlow
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: slow}
            exp_annotations: {summary: More than one job in twenty waits over 2.5 seconds for a device.}

  - name: a shared backlog is counted once
    interval: 1m
    input_series:
      - {series: 'warpline_async_waiting_jobs{instance="a"}', values: 800x39 1500x40}
      - {series: 'warpline_async_waiting_jobs{instance="b"}', values: 800x39 1500x40}
    alert_rule_test:
      - {alertname: WarplineAsyncBacklog, eval_time: 69m}
      - alertname: WarplineAsyncBacklog
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 1500 asynchronous jobs wait in the store.}

  - name: each tenant has its own quota, and a sum over tenants has none
    interval: 1m
    input_series:
      - {series: 'warpline_stored_limit_bytes{instance="unnamed"}', values: 1000x20}
      - {series: 'warpline_stored_bytes{instance="unnamed"}', values: 1800x20}
      - {series: 'warpline_stored_bytes{instance="a", tenant="other"}', values: 1800x20}
      - {series: 'warpline_stored_limit_bytes{instance="a"}', values: 1000x20}
      - {series: 'warpline_stored_bytes{instance="a", tenant="radar"}', values: 950x20}
      - {series: 'warpline_stored_bytes{instance="a", tenant="sonar"}', values: 850x20}
      - {series: 'warpline_stored_limit_bytes{instance="b"}', values: 1000x20}
      - {series: 'warpline_stored_bytes{instance="b", tenant="radar"}', values: 950x20}
      - {series: 'warpline_stored_bytes{instance="b", tenant="sonar"}', values: 850x20}
    alert_rule_test:
      - {alertname: WarplineTenantNearQuota, eval_time: 14m}
      - alertname: WarplineTenantNearQuota
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: radar}
            exp_annotations: {summary: The tensors of radar take 95% of its quota.}

  - name: one 507 is enough
    interval: 1m
    input_series:
      - {series: 'warpline_rejections_total{instance="a", reason="insufficient-storage"}', values: 0x4 1x20}
      - {series: 'warpline_rejections_total{instance="a", reason="too-large"}', values: 0+10x25}
    alert_rule_test:
      - {alertname: WarplineStorageFull, eval_time: 4m}
      - alertname: WarplineStorageFull
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: a has refused work for lack of storage.}
      - {alertname: WarplineStorageFull, eval_time: 25m}

  - name: one of two GPUs is hot, and the other is full
    interval: 1m
    input_series:
      - {series: 'warpline_gpu_temperature_celsius{instance="a", device="gpu:0"}', values: 88x10}
      - {series: 'warpline_gpu_temperature_celsius{instance="a", device="gpu:1"}', values: 85x10}
      - {series: 'warpline_gpu_memory_used_bytes{instance="a", device="gpu:0"}', values: 85x10}
      - {series: 'warpline_gpu_memory_used_bytes{instance="a", device="gpu:1"}', values: 98x10}
      - {series: 'warpline_gpu_memory_total_bytes{instance="a", device="gpu:0"}', values: 100x10}
      - {series: 'warpline_gpu_memory_total_bytes{instance="a", device="gpu:1"}', values: 100x10}
    alert_rule_test:
      - {alertname: WarplineGpuHot, eval_time: 9m}
      - alertname: WarplineGpuHot
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: "gpu:0"}
            exp_annotations: {summary: "gpu:0 of a is at 88 °C."}
      - {alertname: WarplineGpuMemoryFull, eval_time: 9m}
      - alertname: WarplineGpuMemoryFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: "gpu:1"}
            exp_annotations: {summary: "The memory of gpu:1 of a is 98% full."}

  - name: a lag that grows counts, and one that is small or being worked off does not
    interval: 1m
    input_series:
      - {series: 'warpline_kafka_lag_records{namespace="growing", instance="a"}', values: 200000+10000x30}
      - {series: 'warpline_kafka_lag_records{namespace="growing", instance="b"}', values: 200000+10000x30}
      - {series: 'warpline_kafka_lag_records{namespace="growing", instance="c"}', values: NaN+0x30}
      - {series: 'warpline_kafka_lag_records{namespace="shrinking", instance="d"}', values: 900000-10000x30}
      - {series: 'warpline_kafka_lag_records{namespace="small", instance="e"}', values: 5000x30}
    alert_rule_test:
      - {alertname: WarplineKafkaFallingBehind, eval_time: 24m}
      - alertname: WarplineKafkaFallingBehind
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: growing}
            exp_annotations: {summary: "The lag is 450k records, and is not shrinking."}

  - name: a consumer has stalled only if records wait and none is answered
    interval: 1m
    input_series:
      - {series: 'warpline_kafka_lag_records{namespace="stalled"}', values: 5x15}
      - {series: 'warpline_jobs_total{namespace="stalled", source="kafka"}', values: 50x15}
      - {series: 'warpline_jobs_total{namespace="stalled", source="http"}', values: 0+10x15}
      - {series: 'warpline_kafka_lag_records{namespace="never-consumed"}', values: 1x15}
      - {series: 'warpline_kafka_lag_records{namespace="working"}', values: 5x15}
      - {series: 'warpline_jobs_total{namespace="working", source="kafka"}', values: 0+10x15}
      - {series: 'warpline_kafka_lag_records{namespace="idle"}', values: 0x15}
      - {series: 'warpline_jobs_total{namespace="idle", source="kafka"}', values: 50x15}
    alert_rule_test:
      - {alertname: WarplineKafkaStalled, eval_time: 9m}
      - alertname: WarplineKafkaStalled
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: stalled}
            exp_annotations: {summary: "Records are waiting, and none is being answered."}
          - exp_labels: {severity: critical, namespace: never-consumed}
            exp_annotations: {summary: "Records are waiting, and none is being answered."}

  - name: deleted records count, even if a replica finds them as it starts
    interval: 1m
    input_series:
      - {series: 'warpline_kafka_records_deleted_total{namespace="running"}', values: 0x19 7x30}
      - {series: 'warpline_kafka_records_deleted_total{namespace="started"}', values: _x20 7x30}
    alert_rule_test:
      - {alertname: WarplineKafkaRecordsDeleted, eval_time: 19m}
      - alertname: WarplineKafkaRecordsDeleted
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: running}
            exp_annotations: {summary: Records were deleted from the jobs topic before they were consumed.}
          - exp_labels: {severity: critical, namespace: started}
            exp_annotations: {summary: Records were deleted from the jobs topic before they were consumed.}
      - {alertname: WarplineKafkaRecordsDeleted, eval_time: 40m}

  - name: one refused dead letter is enough
    interval: 1m
    input_series:
      - {series: warpline_kafka_dead_letters_refused_total, values: 0x4 1x20}
    alert_rule_test:
      - {alertname: WarplineDeadLettersRefused, eval_time: 4m}
      - alertname: WarplineDeadLettersRefused
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The dead-letter topic has refused the records of failed jobs.}
      - {alertname: WarplineDeadLettersRefused, eval_time: 25m}

  - name: one refused reply is enough
    interval: 1m
    input_series:
      - {series: warpline_kafka_replies_refused_total, values: 0x4 1x20}
    alert_rule_test:
      - {alertname: WarplineRepliesRefused, eval_time: 4m}
      - alertname: WarplineRepliesRefused
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Reply topics have refused results, which went to the results topic instead."}
      - {alertname: WarplineRepliesRefused, eval_time: 25m}

  - name: a stream fails if it does on any replica, with or without its name
    interval: 1m
    input_series:
      - {series: 'warpline_stream_failing{instance="a", tenant="plant", stream="levels"}', values: 0x10}
      - {series: 'warpline_stream_failing{instance="b", tenant="plant", stream="levels"}', values: 1x10}
      - {series: 'warpline_stream_failing{instance="b", tenant="plant", stream="recovered"}', values: 1x3 0x7}
      - {series: 'warpline_stream_failing{namespace="nameless"}', values: 2x10}
    alert_rule_test:
      - {alertname: WarplineStreamFailing, eval_time: 4m}
      - alertname: WarplineStreamFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, tenant: plant, stream: levels}
            exp_annotations: {summary: "A stream cannot go on: levels."}
          - exp_labels: {severity: critical, namespace: nameless}
            exp_annotations: {summary: A stream cannot go on.}

  - name: a stream's lag counts if it grows, unless the stream is paused or the lag is under a minute's work for all replicas
    interval: 1m
    input_series:
      - {series: 'warpline_stream_lag_records{instance="a", stream="growing"}', values: 2000+100x30}
      - {series: 'warpline_stream_lag_records{instance="b", stream="growing"}', values: 2000+100x30}
      - {series: 'warpline_stream_records_total{instance="a", stream="growing"}', values: 0+500x30}
      - {series: 'warpline_stream_paused{instance="a", stream="growing"}', values: 0x30}
      - {series: 'warpline_stream_lag_records{stream="paused"}', values: 2000+100x30}
      - {series: 'warpline_stream_records_total{stream="paused"}', values: 0x30}
      - {series: 'warpline_stream_paused{stream="paused"}', values: 1x30}
      - {series: 'warpline_stream_lag_records{stream="shrinking"}', values: 9000-100x30}
      - {series: 'warpline_stream_records_total{stream="shrinking"}', values: 0+500x30}
      - {series: 'warpline_stream_lag_records{instance="a", stream="fast"}', values: 4000+10x30}
      - {series: 'warpline_stream_records_total{instance="a", stream="fast"}', values: 0+3000x30}
      - {series: 'warpline_stream_records_total{instance="b", stream="fast"}', values: 0+3000x30}
    alert_rule_test:
      - {alertname: WarplineStreamFallingBehind, eval_time: 24m}
      - alertname: WarplineStreamFallingBehind
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, stream: growing}
            exp_annotations: {summary: "A stream's lag has grown to 4.5k records: growing."}

  - name: one dead letter or missed record is enough, even before a stream's first scrape
    interval: 1m
    input_series:
      - {series: 'warpline_stream_dead_letters_total{stream="old", code="malformed"}', values: 0x19 1x30}
      - {series: 'warpline_stream_dead_letters_total{stream="old", code="internal"}', values: 0x50}
      - {series: 'warpline_stream_dead_letters_total{stream="new", code="non-finite"}', values: _x20 1x30}
      - {series: 'warpline_stream_missed_records_total{stream="old"}', values: 0x19 1x30}
      - {series: 'warpline_stream_missed_records_total{stream="new"}', values: _x20 1x30}
    alert_rule_test:
      - {alertname: WarplineStreamDeadLetters, eval_time: 19m}
      - alertname: WarplineStreamDeadLetters
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, stream: old, code: malformed}
            exp_annotations: {summary: "A stream has refused records as malformed: old."}
          - exp_labels: {severity: warning, stream: new, code: non-finite}
            exp_annotations: {summary: "A stream has refused records as non-finite: new."}
      - {alertname: WarplineStreamDeadLetters, eval_time: 40m}
      - {alertname: WarplineStreamMissedRecords, eval_time: 19m}
      - alertname: WarplineStreamMissedRecords
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: critical, stream: old}
            exp_annotations: {summary: "Records were deleted before a stream had read them: old."}
          - exp_labels: {severity: critical, stream: new}
            exp_annotations: {summary: "Records were deleted before a stream had read them: new."}
      - {alertname: WarplineStreamMissedRecords, eval_time: 40m}

  - name: state adds up over a tenant's streams, and not over replicas
    interval: 1m
    input_series:
      - {series: 'warpline_stream_state_bytes{instance="a", tenant="skewed", stream="levels"}', values: 95x10}
      - {series: 'warpline_stream_state_bytes{instance="b", tenant="skewed", stream="levels"}', values: 10x10}
      - {series: 'warpline_stream_state_bytes{instance="a", tenant="even", stream="levels"}', values: 70x10}
      - {series: 'warpline_stream_state_bytes{instance="b", tenant="even", stream="levels"}', values: 70x10}
      - {series: 'warpline_stream_state_bytes{instance="a", tenant="many", stream="levels"}', values: 50x10}
      - {series: 'warpline_stream_state_bytes{instance="a", tenant="many", stream="drift"}', values: 50x10}
      - {series: 'warpline_stream_state_limit_bytes{instance="a", tenant="skewed", stream="levels"}', values: 100x10}
      - {series: 'warpline_stream_state_limit_bytes{instance="b", tenant="skewed", stream="levels"}', values: 100x10}
      - {series: 'warpline_stream_state_limit_bytes{instance="a", tenant="even", stream="levels"}', values: 100x10}
      - {series: 'warpline_stream_state_limit_bytes{instance="b", tenant="even", stream="levels"}', values: 100x10}
      - {series: 'warpline_stream_state_limit_bytes{instance="a", tenant="many", stream="levels"}', values: 100x10}
      - {series: 'warpline_stream_state_limit_bytes{instance="a", tenant="many", stream="drift"}', values: 100x10}
    alert_rule_test:
      - {alertname: WarplineStreamStateNearLimit, eval_time: 4m}
      - alertname: WarplineStreamStateNearLimit
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: skewed}
            exp_annotations: {summary: "A tenant's streams hold 95% of the state that one may: skewed."}
          - exp_labels: {severity: warning, tenant: many}
            exp_annotations: {summary: "A tenant's streams hold 100% of the state that one may: many."}
