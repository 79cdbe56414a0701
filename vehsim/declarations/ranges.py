"""Ranges that many keys share."""

from typing import Any

POSITIVE: dict[str, Any] = {"above": 0, "at_most": 1e12}
NOT_NEGATIVE: dict[str, Any] = {"at_least": 0, "at_most": 1e12}
SIGNED: dict[str, Any] = {"at_least": -1e12, "at_most": 1e12}
SHARE: dict[str, Any] = {"at_least": 0, "at_most": 1, "often_in": "%"}
SMALL_RATIO: dict[str, Any] = {"above": 0, "below": 1, "often_in": "%"}
SIZE: dict[str, Any] = {"required": True, "often_in": "mm"}
PART: dict[str, Any] = {"above": 0, "at_most": 1, "often_in": "%"}
MOTOR_SPEED: dict[str, Any] = {"at_most": 1e6, "often_in": "rpm"}
