"""The command editor, with its suggestions and fixes."""
