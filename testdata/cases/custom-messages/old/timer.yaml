apiVersion: example.com/v1
kind: Timer
metadata: {name: a}
target: projects/a-project-with-a-long-name/locations/europe-west1/clusters/production/timers/nightly
