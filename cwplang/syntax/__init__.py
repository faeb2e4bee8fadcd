"""Text to syntax tree. The only importer of Lark."""
