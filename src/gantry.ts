#!/usr/bin/env node
import module from "node:module";

// Node 22.8 and later can keep compiled code between starts.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();
void import("./bin.ts");
