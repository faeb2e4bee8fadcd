"""The `cwp` command. Each subcommand is a module with `configure` and `execute`, and imports the engine only to execute."""
