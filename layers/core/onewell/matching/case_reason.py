"""The reasons for which grouping leaves a record to a steward. They are stored, and shown as a case's `type`."""

from typing import Literal

type CaseReason = Literal["held", "ambiguous", "contested", "possible", "suspect"]
