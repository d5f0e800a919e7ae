// Bundled in development mode, where StrictMode mounts everything twice.
import * as React from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { load } from "pagehand";
import * as pagehandReact from "pagehand/react";

globalThis.harness = { React, flushSync, createRoot, load, ...pagehandReact };
