load_from:
  - python_module: { module_name: stillroom.pipelines.definitions, location_name: stillroom }
