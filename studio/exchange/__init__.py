"""Importers, exporters, client set-up and the publishing client."""
