- id: cohort-tidy
  name: cohort-tidy
  description: Check the barriers, collectives and launches of CUDA code
  language: system
  entry: cohort-tidy --quiet --warnings-as-errors=*
  files: \.cuh?$
  # One run sees launches across files, and is parallel itself.
  require_serial: true
