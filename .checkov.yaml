file: [template.yaml]
framework: [cloudformation]
skip-download: true
quiet: true
compact: true
skip-check:
  # These ask for a key of the customer's own. The table, queues, logs and settings are encrypted with AWS's keys.
  - CKV_AWS_27
  - CKV_AWS_119
  - CKV_AWS_158
  - CKV_AWS_173
  # Reserved concurrency fails to deploy in an account with a low quota. The queues' mappings and the API set the caps.
  - CKV_AWS_115
  # A function's own dead-letter queue is only for asynchronous calls. Ingest has one, and a schedule comes round again.
  - CKV_AWS_116
  # The functions reach no private network, and accept no connections.
  - CKV_AWS_117
  # A cache would show a record to a caller who has since lost the right to it.
  - CKV_AWS_120
  # API Gateway logs through one role for the whole account, which a stack must not take over.
  - CKV_AWS_76
  # A correlation id already follows each request through the statuses and logs.
  - CKV_AWS_73
  # Where records of access to S3 go is the account's choice: its CloudTrail covers these buckets too, if told to.
  - CKV_AWS_18
