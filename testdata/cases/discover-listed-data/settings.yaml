colour: blue  # error missing-field
