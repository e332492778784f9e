"""A tool's options: its effects, approval, and how its calls are paced."""
