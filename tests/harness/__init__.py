"""What the tests and the demo share: an emulated AWS on loopback, and ways to run modules and Ansible against it."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "bin"
