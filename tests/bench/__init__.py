"""`make bench`: our binaries beside the released Python modules. docs/performance.md describes the method."""
