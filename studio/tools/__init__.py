"""A tool's definition and its input schema. No I/O."""
