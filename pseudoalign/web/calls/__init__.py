"""The calls under /api. docs/web.md describes what each takes and gives."""
