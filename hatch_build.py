"""Puts a finished bundle into the wheel that `make dist` builds. Any other build, as of a git URL, needs no Node."""

import os

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ReadyBundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, dict[str, str]]) -> None:
        if folder := os.environ.get("PAGEHAND_WHEEL_BUNDLE"):
            build_data["force_include"][folder] = "pagehand/_bundle"
