- id: stillroom
  name: stillroom guard
  description: Checks changed code against the project's approved recipes and the built-in rules.
  entry: stillroom guard
  language: python
  types: [text]
  require_serial: true
  stages: [pre-commit]
