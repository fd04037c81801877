apiVersion: example.com/v1
kind: Timer
metadata: {name: a}
target: projects/a-project-with-a-long-name/locations/europe-west1/clusters/production/timers/weekly  # error immutable-field
every: 1d  # error invalid-format
keep: 1 week  # error invalid-format
label: A  # error invalid-format
