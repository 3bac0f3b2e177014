baking_task:
  description: Bake {topic}, and then more {topic}.
  expected_output: A recipe.
tasting:
  description: Taste it.
  expected_output: A verdict.
  agent: taster
  output_file: notes/verdict.md
