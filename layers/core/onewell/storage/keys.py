"""The name of every stored document and index. These are part of the stored format.

A name that ends in `|` is a prefix, followed by an id. The store's key for a name is `PARTITION|NAME`.
"""

SHARED = ""
"""The partition of what belongs to the whole installation."""

# The whole installation
API_KEYS = "keys"
INVITATIONS = "invitations"
MONITORED_PARTITIONS = "monitored-partitions"
UNFINISHED_RESTORE = "restore"

# Records
RECORD = "record|"
KINDS = "kinds"
RECORDS_OF_KIND = "kind|"
RECORDS_WITH_WORD = "word|"
STATUS_BATCHES = "statuses|"
STATUSES_OF_RECORD = "statuses-of|"

# Sources, mappings, rules, calendars and quality groups
SETTINGS = "settings|"
EARLIER_SETTINGS = "|earlier"
"""Follows the name of the settings."""

# Sources
LOADED_SOURCES = "loaded-sources"
ROWS_OF_SOURCE = "rows-of|"
WATERMARKS = "watermarks"

# Transformation
MAPPED_FAMILIES = "mapped-families"
REFERRERS = "raw-referrers|"

# Mastering
MATCH_ENTRY = "entry|"
BUCKET = "bucket|"
FOLLOWERS = "followers|"
"""For a record, those that have a match key on its master."""
TOO_COMMON_BUCKETS = "too-common"
"""A marker for each too-common bucket whose records have been separated, so they need not be read again."""
CASES = "cases"
DECISIONS = "decisions"
DECISIONS_OF_RECORD = "decided|"
UNDONE_DECISIONS = "decisions|undone"
DECISIONS_LOCK = "decisions|turn"
CHECKPOINT = "to-do|"

# Loads, jobs and messages
LOADS = "loads"
LOAD = "load|"
LOAD_PLANS, LOAD_CHECKS, LOAD_PARTS = "|plans", "|checks", "|parts"
LOAD_BEGUN_PARTS, LOAD_RETRIED_PARTS = "|begun", "|retried"
"""Each of these five follows the name of a load."""
LATEST_SYNC = "latest-sync"
JOB = "job|"
FAILED_MESSAGE = "given-up|"

# Dataset monitoring
DEFINITION = "definition|"
DEFINITION_IDS = {"feed": "feeds", "dataset": "datasets"}
AUDIT = "audit|"
DELIVERY = "delivery|"
DELIVERY_EVENTS = "holdings|"
DELIVERY_JOURNAL = "journal|"
DELIVERIES_OF_DATASET = "deliveries-of|"
FUTURE_DELIVERIES = "deliveries-ahead"
ALERT = "alert|"
ALERTS = "alerts"
OPEN_ALERTS = "open-alerts"
ALERTS_ON_DATE = "alerts-on|"
TIMERS = "timers|"
LOADER_RUNS = "loaders|"
SENT_NOTIFICATION = "sent|"
